about: A controller that shuts down hands over at once, in time for a broker's controlled shutdown.
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 3}
  - stop: controller
  - wait: 8s
  - stop: 1
  - wait: 2s
  - produce: {by: shop, count: 3}
expect: {acked: 6, duplicated: 0}
