name: replicate
about: With no faults, every replica and the consumer get every record.
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - say: With acks=all, the leader replies once both followers have fetched a record.
  - produce: {by: shop, count: 10}
  - check: {partition: orders-0, hw: 10, replicas: {2: {leo: 10}, 3: {leo: 10}}}
  - say: Followers learn the high watermark from their next fetch, so theirs trails the leader's.
  - until: {partition: orders-0, replicas: {2: {hw: 10}, 3: {hw: 10}}, within: 1s}
expect:
  acked: 10
  state:
    - {partition: orders-0, leader: 1, leader_epoch: 0, isr: [1, 2, 3], osr: [], leo: 10}
    - {consumer: audit, read: 10, reread: 0}
