name: unrecorded-epoch-truncation
about: A leader that has written nothing cannot answer an epoch request, so a follower falls back on its HW (KAFKA-7415).
kafka: "2.0.0"
cluster:
  brokers: 4
topics:
  orders: {replicas: [[1, 2, 3, 4]]}
producers:
  shop: {topic: orders, config: {acks: all}}
  metrics: {topic: orders, config: {acks: 1}}
steps:
  - kill: metrics
  - produce: {by: shop, count: 10}
  - say: The leader dies before its followers hear that the last record is committed.
  - kill: 1
  - hold: {name: broker-3, api: Fetch, from: 3, to: 2}
  - until: {held: broker-3}
  - say: Broker 2 leads, and writes one record, which reaches only broker 4.
  - start: metrics
  - produce: {by: metrics, count: 1}
  - until: {partition: orders-0, replicas: {4: {leo: 11}}}
  - kill: 2
  - hold: {name: broker-4, api: Fetch, from: 4, to: 3}
  - until: {held: broker-4}
  - say: Broker 3 leads. Broker 4 has asked it about that record's epoch, which is later than any in its log.
  - kill: 3
  - until: {partition: orders-0, leader: 4}
expect: {acked: 11, lost: 2, violations: [isr-completeness, leader-completeness]}
variants:
  fixed:
    about: Only the acks=1 write is lost.
    set: {kafka: "2.0.1"}
    expect: {acked: 11, lost: 1}
  switch-on:
    set: {epoch-entry-on-election: true}
    expect: {acked: 11, lost: 1}
