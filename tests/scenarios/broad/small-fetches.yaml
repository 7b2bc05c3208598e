about: Batches above the fetch limits still replicate, and no partition starves the others.
cluster:
  config: {replica.fetch.max.bytes: 100, replica.fetch.response.max.bytes: 100}
topics:
  orders: {replicas: [[1, 2], [1, 2], [1, 2]]}
producers:
  shop: {topic: orders, size: 500, config: {acks: 1}}
steps:
  - produce: {by: shop, partition: 1, count: 1}
  - wait: 2s
  - hold: {name: behind, api: Fetch, from: 2, to: 1}
  - until: {held: behind}
  - produce: {by: shop, partition: 0, count: 100}
  - produce: {by: shop, partition: 2, count: 2}
  - release: behind
  - until: {partition: orders-2, hw: 2}
  - check: {partition: orders-0, hw: 0..5}
expect: {acked: 103}
