about: Each replica deletes whole segments by size, and a consumer that falls behind is reset.
cluster:
  config: {log.retention.check.interval.ms: 1000, log.initial.task.delay.ms: 1000}
topics:
  orders: {replicas: [[1, 2]], config: {segment.bytes: 1048576, retention.bytes: 2000000}}
producers:
  shop: {topic: orders, size: 300000}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 2}
  - until: {consumer: audit, read: 2}
  - pause: audit
  - produce: {by: shop, count: 1}
  - wait: 2s
  - produce: {by: shop, count: 13}
  - wait: 5s
expect: {acked: 16}
