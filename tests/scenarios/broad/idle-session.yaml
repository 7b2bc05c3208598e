about: A follower that has idled in its fetch session for minutes has the whole lag limit from its last fetch.
topics:
  orders: {replicas: [[1, 2, 3], [1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - produce: {by: shop, partition: 0, count: 1}
  - wait: 2m
  - cut: {a: 1, b: 3}
  - produce: {by: shop, partition: 0, count: 1}
  - wait: 29s
  - check: {partition: orders-0, isr: [1, 2, 3], hw: 1}
  - until: {partition: orders-0, isr: [1, 2], hw: 2, within: 17s}
  - check: {partition: orders-1, isr: [1, 2, 3]}
expect: {acked: 2}
variants:
  no-sessions: {set: {max.incremental.fetch.session.cache.slots: 0}}
  one-slot: {set: {max.incremental.fetch.session.cache.slots: 1}}
