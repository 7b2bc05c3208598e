about: A fetch waits for fetch.min.bytes, but no longer than fetch.max.wait.ms.
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders}
consumers:
  patient:
    topics: [orders]
    config: {auto.offset.reset: earliest, fetch.min.bytes: 1000, fetch.max.wait.ms: 20000}
steps:
  - wait: 1s
  - produce: {by: shop, count: 5}
  - wait: 5s
  - check: {consumer: patient, read: 0}
  - produce: {by: shop, count: 1}
  - until: {consumer: patient, read: 6, within: 100ms}
  - produce: {by: shop, count: 1}
  - wait: 19s
  - check: {consumer: patient, read: 6}
  - until: {consumer: patient, read: 7, within: 2s}
expect: {acked: 7}
