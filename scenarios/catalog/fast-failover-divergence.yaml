name: fast-failover-divergence
about: After two quick elections, a follower asks about an epoch that its leader never saw (KIP-279).
kafka: "1.1"
params: {question: OffsetForLeaderEpoch}
cluster:
  config: {auto.leader.rebalance.enable: false}
topics:
  orders: {replicas: [[2, 1]]}
producers:
  shop: {topic: orders, config: {acks: 1, retries: 100}}
steps:
  - stop: 2
  - start: 2
  - until: {partition: orders-0, leader: 1, isr: [1, 2]}
  - produce: {by: shop, count: 5}
  - until: {partition: orders-0, hw: 5}
  - say: Broker 1 stores offsets 5 to 9, which never reach broker 2.
  - hold: {name: replication, api: Fetch, kind: response, from: 1, to: 2}
  - produce: {by: shop, count: 5}
  - say: Broker 2 takes over, and stores other records there before broker 1 has truncated.
  - hold: {name: truncation, api: $question, from: 1, to: 2}
  - elect: {partition: orders-0}
  - until: {held: truncation}
  - produce: {by: shop, count: 5}
  - kill: 2
  - until: {partition: orders-0, leader: 1}
  - produce: {by: shop, count: 5}
  - release: replication
  - say: Broker 2 asks where its epoch ended. The answer is 10, but only its epoch shows that it is about other records.
  - start: 2
  - until: {partition: orders-0, isr: [1, 2]}
expect: {acked: 20, lost: 5, violations: [log-matching]}
variants:
  epoch-in-reply:
    about: The replicas agree. Five acks=1 writes are lost either way.
    set: {kafka: "2.0.0"}
    expect: &agree {acked: 20, lost: 5}
  switch-on:
    set: {epoch-in-truncation-reply: true}
    expect: *agree
  today:
    set: {kafka: "4.4", question: Fetch}
    expect: *agree
  switch-off:
    set: {kafka: "4.4", epoch-in-truncation-reply: false}
