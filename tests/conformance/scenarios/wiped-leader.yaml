about: The only in-sync replica returns with an empty disk.
cluster: {brokers: 2}
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 3}
  - stop: 2
  - produce: {by: shop, count: 3}
  - wipe: 1
  - until: {partition: orders-0, leader: none}
  - start: 1
  - until: {partition: orders-0, leader: 1}
  - wait: 2s
  - produce: {by: shop, count: 2}
expect: {acked: 8, lost: 6}
