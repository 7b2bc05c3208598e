name: diverged-fetch-acknowledges
about: A leader counts a fetch from a diverged log as progress, and acknowledges an unreplicated write (KAFKA-13141).
kafka: "2.8.0"
cluster:
  config: {auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[2, 1]]}
producers:
  shop: {topic: orders, config: {acks: all}}
  metrics: {topic: orders, config: {acks: 1}}
steps:
  - stop: 2
  - start: 2
  - until: {partition: orders-0, leader: 1, isr: [1, 2]}
  - produce: {by: shop, count: 5}
  - say: Broker 1 stores offsets 5 to 9, which never reach broker 2. Then broker 2 takes over.
  - hold: {name: replication, api: Fetch, kind: response, from: 1, to: 2}
  - produce: {by: metrics, count: 5}
  - hold: {name: fetch, api: Fetch, from: 1, to: 2}
  - elect: {partition: orders-0}
  - until: {held: fetch}
  - produce: {by: shop, count: 1, wait: false}
  - until: {partition: orders-0, replicas: {2: {leo: 6}}}
  - say: A write waits at offset 5 for broker 1, whose fetch from offset 10 now arrives. The reply tells it to truncate.
  - hold: {name: reply, api: Fetch, kind: response, from: 2, to: 1}
  - release: fetch
  - until: {held: reply}
  - wait: 1s
  - kill: 2
  - until: {partition: orders-0, view: 1, leader: 1}
expect: {acked: 11, lost: 1, violations: [isr-completeness, leader-completeness]}
variants:
  fixed:
    set: {kafka: "2.8.1"}
    expect: {acked: 11}
  switch-on:
    set: {diverged-fetch-not-credited: true}
    expect: {acked: 11}
  today:
    set: {kafka: "4.4"}
    expect: {acked: 11}
