name: hw-truncation
about: A follower truncates to its stale HW and is then elected (KIP-101).
kafka: "0.10.2"
topics:
  orders:
    replicas: [[1, 2, 3]]
    config: {unclean.leader.election.enable: false}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - say: All three replicas have ten records, but the followers have not yet heard that the last is committed.
  - kill: 1
  - hold: {name: slow-follower, api: Fetch, from: 3, to: 2}
  - until: {held: slow-follower}
  - say: Broker 3 now follows broker 2. Without leader epochs it has cut its log back to its HW, to fetch the rest again.
  - kill: 2
  - until: {partition: orders-0, leader: 3}
  - say: Broker 3 never left the ISR, so its election is clean.
expect: {acked: 10, lost: 1, violations: [leader-completeness]}
variants:
  leader-epochs:
    set: {kafka: "0.11"}
    expect: {acked: 10}
  switch-on:
    set: {leader-epochs: true}
    expect: {acked: 10}
  today:
    set: {kafka: "4.4"}
    expect: {acked: 10}
  switch-off:
    set: {kafka: "4.4", leader-epochs: false}
