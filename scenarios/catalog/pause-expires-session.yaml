name: pause-expires-session
about: A ten-second pause, such as for garbage collection, costs a broker its ZooKeeper session and its leaderships (KIP-537).
kafka: "2.4"
topics:
  orders: {replicas: [[2, 3, 1]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 5}
  - say: The leader stops for 10 s, and so do its pings. The session timeout is 6 s before 2.5, and 18 s since.
  - pause: 2
  - wait: 10s
  - resume: 2
  - wait: 5s
  - produce: {by: shop, count: 5}
expect:
  acked: 10
  state:
    - {partition: orders-0, leader: 3, leader_epoch: 1, isr: [1, 2, 3]}
variants:
  longer-default:
    about: From 2.5 the session outlasts the pause, and nothing moves.
    set: {kafka: "2.5"}
    expect: &unmoved
      acked: 10
      state:
        - {partition: orders-0, leader: 2, leader_epoch: 0}
  longer-session:
    about: Kafka 2.4, with the same timeout.
    set: {zookeeper.session.timeout.ms: 18000, replica.lag.time.max.ms: 30000}
    expect: *unmoved
