about: The only in-sync replica is gone for good, and an operator elects a stale one.
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders}
admin:
  config: {metadata.max.age.ms: 1000}
steps:
  - produce: {by: shop, count: 3}
  - stop: 2
  - produce: {by: shop, count: 3}
  - destroy: 1
  - until: {partition: orders-0, leader: none}
  - start: 2
  - until: {broker: 2, fenced: false}
  - wait: 3s
  - elect: {partition: orders-0, type: unclean}
  - wait: 2s
  - produce: {by: shop, count: 2}
expect: {acked: 8, lost: 3}
