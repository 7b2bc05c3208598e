name: reassignment-waits-for-dead-broker
about: From 3.8 to 4.2, a dead replica that is neither added nor removed holds up a reassignment (KAFKA-19975).
kafka: "4.2"
params: {removing: [3]}
cluster: {brokers: 4}
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 10}
  - stop: 2
  - say: Broker 4 is to replace broker 3. Broker 2, which is down, has no part in that.
  - reassign: {partition: orders-0, replicas: [1, 2, 4]}
  - wait: 1m
  - check: {partition: orders-0, removing: $removing, replicas: {4: {leo: 10}}}
expect:
  acked: 10
  state:
    - {partition: orders-0, ar: [1, 2, 4]}
variants:
  fixed:
    set: {kafka: "4.3", removing: []}
  switch-only:
    set: {reassignment-passes-laggards: true, removing: []}
