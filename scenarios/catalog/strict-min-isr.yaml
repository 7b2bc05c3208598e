name: strict-min-isr
about: Before 3.7, the HW advances below min.insync.replicas (KIP-966).
kafka: "3.6"
settle: false
topics:
  orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: 1}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 5}
  - until: {partition: orders-0, hw: 5}
  - wait: 1s
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - wait: 1s
  - say: The ISR is below its minimum. That refuses acks=all, but acks=1 writes are still stored, on one broker.
  - produce: {by: shop, count: 5}
  - wait: 5s
  - say: Up to 3.6 the consumer has read them. From 3.7 they stay hidden until a second replica has them.
expect:
  state:
    - {partition: orders-0, hw: 10, leo: 10}
    - {consumer: audit, read: 10}
variants:
  strict:
    set: {kafka: "3.7"}
    expect: &hidden
      state:
        - {partition: orders-0, hw: 5, leo: 10}
        - {consumer: audit, read: 5}
  strict-zookeeper:
    set: {kafka: "3.7", coordinator: zookeeper}
    expect: *hidden
  switch-on:
    set: {strict-min-isr: true}
    expect: *hidden
