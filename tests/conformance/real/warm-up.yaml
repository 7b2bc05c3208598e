about: Run once at installation, to find the classes that are worth archiving.
cluster: {brokers: 2}
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 3}
  - stop: 1
  - produce: {by: shop, count: 3}
