about: Records too large for the producer or the topic fail for certain; acks=0 never hears of it.
topics:
  orders: {replicas: [[1, 2]], config: {max.message.bytes: 1000}}
producers:
  small: {topic: orders, config: {compression.type: gzip}, size: 5000}
  large: {topic: orders, size: 5000}
  huge: {topic: orders, size: 5000, config: {max.request.size: 2000}}
  careless: {topic: orders, size: 5000, config: {acks: 0}}
steps:
  - produce: {by: small, count: 2}
  - produce: {by: large, count: 2}
  - produce: {by: large, value: fits}
  - produce: {by: huge, count: 1}
  - produce: {by: careless, count: 1}
  - wait: 2s
  - produce: {by: careless, value: arrives}
  - wait: 2s
expect: {acked: 5, failed: 3, lost: 1}
