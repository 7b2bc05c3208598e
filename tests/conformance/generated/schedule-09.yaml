about: 'A generated fault schedule. Do not edit: see generator.py.'
cluster:
  brokers: 4
  config: {auto.leader.rebalance.enable: false, replica.lag.time.max.ms: 10000}
  disk: {writeback: never}
topics:
  orders:
    replicas:
    - [2, 3, 1]
    - [1, 3, 2]
    config: {min.insync.replicas: 3, unclean.leader.election.enable: false}
producers:
  safe:
    topic: orders
    config: {acks: all, retries: 0, enable.idempotence: false, delivery.timeout.ms: 4000, metadata.max.age.ms: 1000, request.timeout.ms: 3000, socket.connection.setup.timeout.ms: 1000, socket.connection.setup.timeout.max.ms: 1000}
  fast:
    topic: orders
    config: {acks: 1, retries: 0, enable.idempotence: false, delivery.timeout.ms: 4000, metadata.max.age.ms: 1000, request.timeout.ms: 3000, socket.connection.setup.timeout.ms: 1000, socket.connection.setup.timeout.max.ms: 1000}
consumers:
  audit:
    topics: [orders]
    config: {metadata.max.age.ms: 1000, request.timeout.ms: 3000, socket.connection.setup.timeout.ms: 1000, socket.connection.setup.timeout.max.ms: 1000, auto.offset.reset: earliest}
admin:
  config: {metadata.max.age.ms: 1000, request.timeout.ms: 3000, socket.connection.setup.timeout.ms: 1000, socket.connection.setup.timeout.max.ms: 1000}
expect: {lost: any}
steps:
  - produce: {by: safe, partition: 0, count: 3}
  - produce: {by: safe, partition: 1, count: 3}
  - wait: 2s
  - power-loss: {node: 2, keep: all}
  - until: {broker: 2, fenced: true}
  - wait: 7s
  - produce: {by: fast, partition: 0, count: 1}
  - produce: {by: fast, partition: 1, count: 1}
  - wait: 2s
  - kill: 3
  - until: {broker: 3, fenced: true}
  - wait: 7s
  - produce: {by: fast, partition: 0, count: 2}
  - produce: {by: fast, partition: 1, count: 2}
  - wait: 2s
  - kill: 1
  - until: {broker: 1, fenced: true}
  - wait: 7s
  - start: 3
  - until: {broker: 3, fenced: false}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 2}
  - produce: {by: safe, partition: 1, count: 2}
  - wait: 2s
  - elect: {partition: orders-0, type: unclean}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 1}
  - produce: {by: safe, partition: 1, count: 1}
  - wait: 2s
  - start: 2
  - until: {broker: 2, fenced: false}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 2}
  - produce: {by: safe, partition: 1, count: 2}
  - wait: 2s
  - start: 1
  - until: {broker: 1, fenced: false}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 1}
  - produce: {by: safe, partition: 1, count: 1}
  - wait: 2s
