about: A follower that cannot reach the controller is fenced, and is not readmitted however well it fetches.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 3}}
  spare: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
consumers:
  late: {topics: [orders]}
steps:
  - wait: 2s
  - produce: {by: shop, count: 3}
  - wait: 2s
  - cut: {a: 3, b: controllers}
  - until: {partition: orders-0, isr: [1, 2], elr: [3]}
  - wait: 2s
  - produce: {by: shop, count: 3}
  - wait: 10s
  - check: {partition: orders-0, isr: [1, 2], hw: 3, replicas: {3: {leo: 6}}}
  - check: {consumer: late, read: 3}
  - heal: all
  - until: {partition: orders-0, isr: [1, 2, 3], hw: 6, within: 20s}
  - delete-topic: spare
  - wait: 2s
expect: {acked: 6}
