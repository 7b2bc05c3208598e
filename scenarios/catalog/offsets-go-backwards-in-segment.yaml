name: offsets-go-backwards-in-segment
about: A follower appends a compressed batch that begins below its LEO, and later cannot start (KAFKA-3919).
kafka: "0.10.2"
settle: false
cluster:
  brokers: 2
  disk: {writeback: never}
  config: {auto.leader.rebalance.enable: false}
topics:
  # With an index entry for every batch, a few records do what took thousands.
  orders: {replicas: [[2, 1]], config: {unclean.leader.election.enable: false, index.interval.bytes: 1}}
producers:
  shop: {topic: orders, config: {acks: all, compression.type: gzip, bootstrap.servers: 1}}
steps:
  - produce: {by: shop, count: 5}
  - flush: 1
  - produce: {by: shop, count: 5}
  - stop: shop
  - wait: 6s
  - flush: 2
  - say: The power fails. Broker 2 has ten records on disk, and broker 1, which returns first, only five.
  - power-loss: {node: brokers, keep: none}
  - wait: 15s
  - start: 1
  - until: {partition: orders-0, view: 1, leader: 1, isr: [1]}
  - start: shop
  - say: The producer's backlog becomes one compressed batch, at offsets 5 to 14.
  - produce: {by: shop, count: 10, burst: true}
  - say: Unless it truncates first, broker 2 asks for offset 10, and appends the whole batch after its offset 9.
  - start: 2
  - until: {partition: orders-0, isr: [1, 2]}
  - wait: 1s
  - say: That goes unnoticed until a crash makes broker 2 rebuild its index.
  - kill: 2
  - wait: 15s
  - start: 2
  - wait: 5s
expect:
  acked: 20
  lost: 5
  violations: [offset-order]
  state:
    - {broker: 2, running: false}
variants:
  leader-epochs:
    set: {kafka: "0.11"}
    expect: &recovers
      acked: 20
      lost: 5
      state:
        - {partition: orders-0, isr: [1, 2], replicas: {2: {leo: 15}}}
  switch-on:
    set: {leader-epochs: true}
    expect: *recovers
