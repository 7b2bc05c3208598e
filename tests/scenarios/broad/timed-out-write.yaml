about: An acks=all write that times out is not rolled back.
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {retries: 0, enable.idempotence: false, request.timeout.ms: 2000}}
steps:
  - produce: {by: shop, count: 1}
  - cut: {a: 1, b: 2}
  - produce: {by: shop, count: 1}
  - check: {partition: orders-0, hw: 1, leo: 2}
expect:
  acked: 1
  unknown: 1
  state:
    - {partition: orders-0, hw: 2}
