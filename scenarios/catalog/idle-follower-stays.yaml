name: idle-follower-stays
about: A leader does not evict a silent follower that has everything.
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 5}
  - wait: 2s
  - say: Broker 3 falls silent. It has every record, so it is not lagging.
  - cut: {a: 1, b: 3}
  - wait: 3m
  - check: {partition: orders-0, isr: [1, 2, 3]}
  - say: Three minutes on it is still in the ISR. One new record makes it lag, and it is evicted.
  - produce: {by: shop, count: 1, wait: false}
  - until: {partition: orders-0, isr: [1, 2], hw: 6, within: 17s}
expect: {acked: 6, duplicated: 0}
