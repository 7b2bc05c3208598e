about: A replica that shut down cleanly stays eligible, even through a power loss while it is down.
cluster:
  disk: {writeback: never}
topics:
  orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 4}
  - wait: 2s
  - stop: 2
  - power-loss: {node: 2, keep: none}
  - wait: 12s
  - power-loss: {node: 1, keep: none}
  - until: {partition: orders-0, leader: none, elr: [1, 2]}
  - start: 2
  - until: {broker: 2, fenced: false}
  - wait: 3s
expect: {acked: 4, lost: 0}
