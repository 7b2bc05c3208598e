name: zombie-follower-divergence
about: A follower that hears of no election goes on fetching, past records that were replaced (KAFKA-6880, KIP-320).
kafka: "2.0"
cluster:
  config: {auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[3, 1, 2]]}
producers:
  shop: {topic: orders, config: {acks: 1, retries: 100, bootstrap.servers: 1}}
steps:
  - stop: 3
  - start: 3
  - until: {partition: orders-0, leader: 1, isr: [1, 2, 3]}
  - produce: {by: shop, count: 5}
  - until: {partition: orders-0, hw: 5}
  - say: Offsets 5 to 9 reach broker 2, but not broker 3.
  - hold: {name: replication, api: Fetch, kind: response, from: 1, to: 3}
  - produce: {by: shop, count: 5}
  - until: {partition: orders-0, replicas: {2: {leo: 10}}}
  - stop: shop
  - say: From now on broker 2 hears nothing from the controller. Broker 3 takes over, and those offsets get other records.
  - hold: {name: notices, api: LeaderAndIsr, to: 2}
  - elect: {partition: orders-0}
  - until: {partition: orders-0, replicas: {1: {leo: 5}}}
  - wait: 1s
  - start: shop
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, replicas: {1: {leo: 15}}}
  - say: Broker 1 leads again. Broker 2 is still asking it for offset 10, and only its stale epoch would give it away.
  - kill: 3
  - until: {partition: orders-0, leader: 1}
  - wait: 3s
  - release: notices
expect: {acked: 20, lost: 5, violations: [log-matching]}
variants:
  fetch-fencing:
    about: The replicas agree. Five acks=1 writes are lost either way.
    set: {kafka: "2.1"}
    expect: &agree {acked: 20, lost: 5}
  switch-on:
    set: {fetch-fencing: true}
    expect: *agree
