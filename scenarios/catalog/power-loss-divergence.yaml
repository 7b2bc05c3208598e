name: power-loss-divergence
about: After a power loss, two replicas in the ISR keep different records at the same offsets (KIP-101).
kafka: "0.10.2"
cluster:
  brokers: 2
  disk: {writeback: never}
  config: {auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[2, 1]], config: {unclean.leader.election.enable: false}}
producers:
  shop: {topic: orders, config: {acks: all, bootstrap.servers: 1}}
steps:
  - produce: {by: shop, count: 5}
  - flush: 1
  - produce: {by: shop, count: 5}
  - stop: shop
  - wait: 6s
  - flush: 2
  - say: Broker 2 has ten records and a HW of 10 on disk. Broker 1 has only five there when the power fails.
  - power-loss: {node: brokers, keep: none}
  - wait: 15s
  - start: 1
  - until: {partition: orders-0, view: 1, leader: 1, isr: [1]}
  - start: shop
  - say: Broker 1 leads without offsets 5 to 9, and gives them to new records.
  - produce: {by: shop, count: 10}
  - say: Broker 2 returns. By its HW it has nothing to truncate; only a leader epoch shows that the logs part at 5.
  - start: 2
  - until: {partition: orders-0, isr: [1, 2]}
expect: {acked: 20, lost: 5, violations: [log-matching]}
variants:
  leader-epochs:
    about: The replicas agree again, but what the power loss took stays lost.
    set: {kafka: "0.11"}
    expect: {acked: 20, lost: 5}
  switch-on:
    set: {leader-epochs: true}
    expect: {acked: 20, lost: 5}
