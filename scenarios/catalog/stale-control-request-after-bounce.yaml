name: stale-control-request-after-bounce
about: A broker restarts faster than the controller notices, gets its old process's requests, and never gets its roles (KIP-380).
kafka: "2.1"
settle: false
topics:
  orders: {replicas: [[2, 3, 1]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 5}
  - say: Broker 1, the controller, is slow to send its requests and to hear from ZooKeeper.
  - hold: {name: old-request, api: StopReplica, to: 3, count: 1}
  - hold: {name: news, api: ZkWatch, to: 1}
  - stop: 3
  - start: 3
  - until: {broker: 3, fenced: false}
  - say: The controller sends StopReplica again, and reaches the new process.
  - wait: 1s
  - say: When it looks at last, the same three brokers are registered as before.
  - release: news
  - wait: 1m
  - produce: {by: shop, count: 5}
  - wait: 1s
expect:
  acked: 10
  state:
    - {broker: 3, running: true, fenced: false}
    - {partition: orders-0, isr: [1, 2], replicas: {3: {leo: 5}}}
variants:
  fixed:
    about: From 2.2 each registration has an epoch. The broker refuses the old requests, and the controller sees the restart.
    set: {kafka: "2.2"}
    expect: &rejoins
      acked: 10
      state:
        - {partition: orders-0, isr: [1, 2, 3], replicas: {3: {leo: 10}}}
  broker-epochs:
    about: Kafka 2.1, with only that change.
    set: {broker-epochs: true}
    expect: *rejoins
