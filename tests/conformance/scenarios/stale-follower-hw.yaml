about: >-
  A follower ignores the HW in a diverging reply, and its fetch session then omits the unchanged partition,
  so after truncating it keeps a stale HW until the next write.
cluster:
  config: {replica.high.watermark.checkpoint.interval.ms: 3600000}
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - produce: {by: shop, count: 5}
  - wait: 2s
  - cut: {a: 1, b: 2}
  - produce: {by: shop, count: 2}
  - kill: 1
  - until: {partition: orders-0, leader: 2}
  - wait: 2s
  - heal: all
  - start: 1
  - until: {partition: orders-0, isr: [1, 2]}
  - wait: 10s
  - check: {partition: orders-0, hw: 5, replicas: {1: {leo: 5, hw: 0}}}
  - produce: {by: shop, count: 1}
expect: {acked: 8, lost: 2}
