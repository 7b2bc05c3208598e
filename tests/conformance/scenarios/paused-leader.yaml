about: A paused leader wakes up with an old request in its socket, after the retry went to its successor.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {request.timeout.ms: 4000}}
steps:
  - produce: {by: shop, count: 3}
  - wait: 2s
  - pause: 1
  - produce: {by: shop, count: 3}
  - resume: 1
  - until: {partition: orders-0, isr: [1, 2, 3]}
  - produce: {by: shop, count: 1}
expect: {acked: 7, duplicated: 0}
