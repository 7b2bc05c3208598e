name: async-isr-shrink-stalls-hw
about: The ISR shrinks, but the leader does not look at its HW again (KAFKA-13091).
kafka: "3.0"
settle: false
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 5}
  - until: {consumer: audit, read: 5}
  - hold: {name: stuck-follower, api: Fetch, from: 2}
  - until: {held: stuck-follower}
  - say: Broker 2 has stopped fetching, so the next record waits for it to leave the ISR.
  - produce: {by: shop, count: 1}
  - until: {partition: orders-0, isr: [1]}
  - say: The whole ISR has the record. From 2.7 to 3.0 it stays hidden all the same, until the next write.
  - wait: 30s
expect:
  state:
    - {partition: orders-0, hw: 5, leo: 6}
    - {consumer: audit, read: 5}
variants:
  before-alter-partition:
    set: {kafka: "2.6"}
    expect: &visible
      state:
        - {partition: orders-0, hw: 6}
        - {consumer: audit, read: 6}
  fixed:
    set: {kafka: "3.1"}
    expect: *visible
  switch-on:
    set: {hw-follows-isr-change: true}
    expect: *visible
