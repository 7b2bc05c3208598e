about: The controller dies, and its successor replaces a leader that dies next.
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 3}
  - {kill: controller, as: first}
  - wait: 15s
  - produce: {by: shop, count: 3}
  - kill: 1
  - until: {partition: orders-0, leader: 2}
  - wait: 2s
  - produce: {by: shop, count: 3}
  - start: first
  - wait: 10s
expect: {acked: 9, duplicated: 0}
