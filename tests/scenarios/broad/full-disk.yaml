about: A leader whose disk fills up halts, and a follower takes over.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 5}
  - disk: {node: 1, full: true}
  - produce: {by: shop, count: 5}
  - check: {broker: 1, running: false}
  - check: {partition: orders-0, leader: 2, hw: 10}
  - disk: {node: 1, full: false}
expect: {acked: 10, duplicated: 0}
