name: hw-waits-for-isr
about: One unreachable follower holds the HW back until it is evicted, though min.insync.replicas is met.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: 1}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 5}
  - until: {partition: orders-0, hw: 5}
  - say: Broker 3 can no longer fetch, but it still reaches the controller and stays in the ISR.
  - cut: {a: 1, b: 3}
  - produce: {by: shop, count: 5}
  - say: Two replicas have the new records, but the high watermark waits for the whole ISR.
  - wait: 25s
  - check: {partition: orders-0, isr: [1, 2, 3], hw: 5, leo: 10}
  - check: {consumer: audit, read: 5}
  - say: Only when replica.lag.time.max.ms has passed does the leader evict broker 3.
  - until: {partition: orders-0, isr: [1, 2], osr: [3], hw: 10, within: 22s}
expect:
  acked: 10
  state:
    - {partition: orders-0, isr: [1, 2, 3], hw: 10}
    - {consumer: audit, read: 10}
