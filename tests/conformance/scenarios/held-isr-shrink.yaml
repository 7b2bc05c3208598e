about: The HW waits for a silent follower until the controller has agreed to evict it.
cluster:
  config: {replica.lag.time.max.ms: 4000}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - produce: {by: shop, count: 3}
  - until: {partition: orders-0, hw: 3}
  - hold: {name: shrink, api: AlterPartition, from: 1}
  - cut: {a: 3, b: 1, one-way: true}
  - produce: {by: shop, count: 3}
  - wait: 12s
  - check: {held: shrink}
  - check: {partition: orders-0, isr: [1, 2, 3], hw: 3, leo: 6}
  - release: shrink
  - until: {partition: orders-0, isr: [1, 2], hw: 6, within: 2s}
expect: {acked: 6}
