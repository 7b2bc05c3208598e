about: The controller, which also holds replicas, first shuts down and later pauses past its session.
kafka: "3.9"
cluster:
  brokers: 2
  coordinator: zookeeper
  config: {zookeeper.session.timeout.ms: 6000, auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[1, 2], [2, 1]], config: {unclean.leader.election.enable: false}}
producers:
  shop: {topic: orders, config: {acks: all, retries: 10, metadata.max.age.ms: 1000}}
steps:
  - produce: {by: shop, partition: 0, count: 3}
  - wait: 2s
  - stop: 1
  - wait: 3s
  - produce: {by: shop, partition: 0, count: 3}
  - start: 1
  - until: {partition: orders-0, isr: [1, 2]}
  - wait: 3s
  - pause: 2
  - until: {broker: 2, fenced: true}
  - wait: 3s
  - resume: 2
  - until: {partition: orders-0, isr: [1, 2]}
  - wait: 3s
  - produce: {by: shop, partition: 0, count: 3}
expect: {acked: 9}
