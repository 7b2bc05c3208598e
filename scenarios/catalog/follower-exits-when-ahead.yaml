name: follower-exits-when-ahead
about: A follower whose leader has lost its log exits, where later releases discard the last copy (KAFKA-7414).
kafka: "2.0.0"
settle: false
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, replicas: {2: {hw: 10}}}
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - say: The last member of the ISR comes back with an empty disk, and leads again.
  - wipe: 1
  - until: {broker: 1, fenced: true}
  - start: 1
  - until: {partition: orders-0, view: 1, leader: 1}
  - say: Broker 2 returns with the only copy of ten records, and finds that it is ahead of its leader.
  - start: 2
  - wait: 10s
expect:
  acked: 10
  lost: 10
  state:
    - {broker: 2, running: false}
    - {partition: orders-0, replicas: {2: {leo: 10}}}
variants:
  truncates:
    set: {kafka: "2.0.1"}
    expect: &truncates
      acked: 10
      lost: 10
      state:
        - {partition: orders-0, isr: [1, 2], replicas: {2: {leo: 0}}}
  switch-on:
    set: {truncates-when-out-of-range: true}
    expect: *truncates
