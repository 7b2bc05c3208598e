name: isr-join-below-epoch-start
about: A follower joins the ISR at a new leader's stale HW, without committed records (KAFKA-7128).
kafka: "2.0.0"
settle: false
cluster:
  config: {auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[2, 3, 1]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all, retries: 100}}
steps:
  - produce: {by: shop, count: 5}
  - stop: 3
  - stop: 2
  - start: 2
  - until: {partition: orders-0, leader: 1, isr: [1, 2]}
  - wait: 1s
  - produce: {by: shop, count: 5, burst: true}
  - say: Offsets 5 to 9 are committed, but broker 2 takes over before it hears so. Its HW stays at 5 until broker 1 fetches.
  - hold: {name: news, api: Fetch, kind: response, from: 1, to: 2}
  - hold: {name: old-leader, api: Fetch, from: 1, to: 2}
  - until: {held: news}
  - elect: {partition: orders-0}
  - until: {held: old-leader}
  - say: Broker 3 returns with five records, which is as far as that HW.
  - hold: {name: catch-up, api: Fetch, kind: response, from: 2, to: 3}
  - start: 3
  - until: {held: catch-up}
  - wait: 1s
  - kill: 2
  - until: {broker: 2, fenced: true}
  - wait: 10s
expect: {acked: 10, lost: 5, violations: [isr-completeness, leader-completeness]}
variants:
  fixed:
    set: {kafka: "2.0.1"}
    expect: {acked: 10}
  switch-on:
    set: {isr-needs-epoch-start: true}
    expect: {acked: 10}
  today:
    set: {kafka: "4.4"}
    expect: {acked: 10}
