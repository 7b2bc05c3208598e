name: zombie-controller
about: A deposed controller finishes its write to ZooKeeper, and a leader is stuck with a stale version (KAFKA-5473, KAFKA-6082).
kafka: "1.0"
settle: false
cluster:
  brokers: 4
  config: {replica.lag.time.max.ms: 30000}
topics:
  orders: {replicas: [[2, 3, 4]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 5}
  - say: Follower 4 dies. Broker 1, the controller, begins to take it out of the ISR, and then stalls.
  - hold: {name: first-step, api: ZkRead, from: 1, partition: orders-0, count: 1}
  - kill: 4
  - until: {held: first-step}
  - pause: 1
  - until: {broker: 1, fenced: true}
  - wait: 1s
  - say: Another broker is the controller now. Broker 1 wakes with its work half done.
  - resume: 1
  - wait: 1m
  - say: Writes can go on only if the leader has dropped broker 4, or can do so now.
  - produce: {by: shop, count: 1}
expect:
  acked: 5
  unknown: 1
  state:
    - {partition: orders-0, leader_epoch: 1, isr: [2, 3], hw: 5, leo: 6}
    - {partition: orders-0, view: 2, leader_epoch: 0, isr: [2, 3, 4]}
variants:
  fixed:
    about: From 1.1 a controller's unfinished work ends with its session.
    set: {kafka: "1.1"}
    expect: &unharmed
      acked: 6
      state:
        - {partition: orders-0, leader_epoch: 0, isr: [2, 3], hw: 6}
  stops-on-expiry:
    about: Kafka 1.0, with only that change.
    set: {controller-stops-on-expiry: true}
    expect: *unharmed
  controller-fencing:
    about: Kafka 1.0, with only 2.1's rule that ZooKeeper checks the controller epoch on every write.
    set: {controller-fencing: true}
    expect: *unharmed
