about: While the controller is down writes go on and nobody is fenced; when it returns, sessions start afresh.
cluster:
  disk: {writeback: never}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 3}
  - power-loss: {node: controller, keep: none}
  - produce: {by: shop, count: 3}
  - wait: 2s
  - kill: 1
  - wait: 15s
  - check: {partition: orders-0, leader: 1}
  - start: controller-1
  - until: {partition: orders-0, leader: 2, within: 15s}
  - produce: {by: shop, count: 3}
expect: {acked: 9, duplicated: 0}
