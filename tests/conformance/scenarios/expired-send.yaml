about: Sends that run out of time are stored all the same, once each, and the producer goes on afterwards.
topics:
  orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {request.timeout.ms: 2000, delivery.timeout.ms: 5000}}
steps:
  - produce: {by: shop, count: 2}
  - wait: 2s
  - cut: {a: 1, b: 2}
  - produce: {by: shop, count: 2}
  - heal: all
  - until: {partition: orders-0, hw: 4}
  - produce: {by: shop, count: 2}
  - stop: 2
  - wait: 2s
  - produce: {by: shop, count: 1}
expect: {acked: 4, unknown: 2, failed: 1, duplicated: 0}
