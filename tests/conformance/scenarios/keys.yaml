about: Keys go to the partitions that Kafka's hash picks, and a restarted producer goes on counting.
topics:
  orders: {replicas: [[1, 2], [2, 3], [3, 1]]}
producers:
  shop: {topic: orders, keys: 7, size: 20}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 14, burst: true}
  - stop: shop
  - start: shop
  - produce: {by: shop, count: 3}
  - produce: {by: shop, key: größe, values: [a, b, a]}
  - until: {consumer: audit, read: 20}
  - kill: audit
  - start: audit
  - wait: 3s
expect:
  acked: 20
  state:
    - {consumer: audit, read: 20, reread: 20}
