about: With ISR and ELR both emptied by crashes, the last leader is elected although it lost its data.
cluster:
  brokers: 2
  disk: {writeback: never}
topics:
  orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 3}
  - flush: brokers
  - produce: {by: shop, count: 3}
  - wait: 7s
  - kill: 2
  - until: {partition: orders-0, isr: [1], elr: [2]}
  - power-loss: {node: 1, keep: none}
  - until: {partition: orders-0, leader: none, isr: [], elr: [1, 2]}
  - start: 2
  - until: {broker: 2, fenced: false}
  - wait: 3s
  - check: {partition: orders-0, leader: none, elr: [1]}
  - start: 1
expect: {acked: 6, lost: 3}
