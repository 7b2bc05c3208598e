name: missed-epoch-divergence
about: A follower misses an election, finds the same leader as before, and does not truncate (KAFKA-7164).
kafka: "2.0.0"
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
  - say: Offsets 5 to 9 reach broker 2, but not broker 3. Then broker 2 freezes, and loses its session.
  - hold: {name: replication, api: Fetch, kind: response, from: 1, to: 3}
  - produce: {by: shop, count: 5}
  - until: {partition: orders-0, replicas: {2: {leo: 10}}}
  - stop: shop
  - hold: {name: fetches, api: Fetch, from: 2}
  - until: {held: fetches}
  - pause: 2
  - until: {partition: orders-0, isr: [1, 3]}
  - say: Meanwhile broker 3 takes over, those offsets get other records, and broker 1 leads again.
  - elect: {partition: orders-0}
  - until: {partition: orders-0, replicas: {1: {leo: 5}}}
  - wait: 1s
  - start: shop
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, hw: 15}
  - stop: 3
  - until: {partition: orders-0, leader: 1}
  - say: Broker 2 wakes, and is told that broker 1 leads. So it thought.
  - resume: 2
  - until: {broker: 2, fenced: false}
  - wait: 1s
  - release: fetches
expect: {acked: 20, lost: 5, violations: [log-matching]}
variants:
  fixed:
    about: The replicas agree. Five acks=1 writes are lost either way.
    set: {kafka: "2.0.1"}
    expect: &agree {acked: 20, lost: 5}
  switch-on:
    set: {truncates-after-missed-epoch: true}
    expect: *agree
