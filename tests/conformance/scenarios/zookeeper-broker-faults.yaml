about: Under a controller that holds no replica, brokers stop, die and return until one is left, and then none.
kafka: "3.9"
cluster:
  brokers: 4
  coordinator: zookeeper
  config: {zookeeper.session.timeout.ms: 6000, auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[2, 3, 4], [4, 3, 2]], config: {unclean.leader.election.enable: false}}
producers:
  shop: {topic: orders, config: {acks: all, retries: 10, metadata.max.age.ms: 1000}}
steps:
  - produce: {by: shop, partition: 0, count: 3}
  - produce: {by: shop, partition: 1, count: 3}
  - wait: 2s
  - stop: 2
  - wait: 3s
  - kill: 4
  - until: {broker: 4, fenced: true}
  - wait: 3s
  - produce: {by: shop, partition: 0, count: 3}
  - wait: 2s
  - kill: 3
  - until: {broker: 3, fenced: true}
  - wait: 2s
  - start: 2
  - wait: 5s
  - start: 3
  - until: {partition: orders-0, isr: [2, 3]}
  - wait: 3s
  - start: 4
  - until: {partition: orders-0, isr: [2, 3, 4]}
  - wait: 3s
  - elect: {partition: orders-0, type: preferred}
  - wait: 3s
  - produce: {by: shop, partition: 0, count: 3}
expect: {acked: 12}
