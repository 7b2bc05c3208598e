about: 'A generated fault schedule. Do not edit: see generator.py.'
cluster:
  brokers: 3
  config: {auto.leader.rebalance.enable: false, replica.lag.time.max.ms: 10000}
  disk: {writeback: never}
topics:
  orders:
    replicas:
    - [2, 1]
    config: {min.insync.replicas: 1, unclean.leader.election.enable: true}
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
  - wait: 2s
  - stop: 2
  - until: {broker: 2, fenced: true}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 2}
  - wait: 2s
  - wipe: 1
  - until: {broker: 1, fenced: true}
  - wait: 7s
  - start: 1
  - until: {broker: 1, fenced: false}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 2}
  - wait: 2s
  - start: 2
  - until: {broker: 2, fenced: false}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 2}
  - wait: 2s
  - cut: {a: 2, b: 1}
  - wait: 7s
  - produce: {by: fast, partition: 0, count: 1}
  - wait: 2s
  - wait: 18s
  - produce: {by: safe, partition: 0, count: 2}
  - wait: 2s
  - flush: 1
  - produce: {by: fast, partition: 0, count: 2}
  - wait: 2s
  - power-loss: {node: 1, keep: none}
  - until: {broker: 1, fenced: true}
  - wait: 7s
  - produce: {by: fast, partition: 0, count: 1}
  - wait: 2s
  - wait: 18s
  - produce: {by: fast, partition: 0, count: 2}
  - wait: 2s
  - heal: {a: 2, b: 1}
  - wait: 7s
  - start: 1
  - until: {broker: 1, fenced: false}
  - wait: 7s
  - produce: {by: safe, partition: 0, count: 1}
  - wait: 2s
