name: last-replica-standing
about: The last ISR member loses its page cache, leads again, and its followers discard their good copies (KIP-966).
kafka: "3.9"
cluster:
  disk: {writeback: never}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 5}
  - flush: brokers
  - say: All three brokers take the next five records, but only into their page caches.
  - produce: {by: shop, count: 5}
  - say: The followers are cut off one after the other. Both still have every record.
  - isolate: 3
  - until: {partition: orders-0, isr: [1, 2]}
  - isolate: 2
  - until: {partition: orders-0, isr: [1]}
  - say: The last member of the ISR loses power, and with it five records.
  - power-loss: {node: 1, keep: none}
  - until: {partition: orders-0, leader: none}
  - say: The followers return. Only a controller with eligible leader replicas (ELR) knows that broker 2 is complete.
  - heal: all
  - wait: 1m
  - start: 1
expect:
  acked: 10
  lost: 5
  state:
    - {partition: orders-0, leader: 1, leo: 5}
variants:
  elr:
    set: {kafka: "4.4"}
    expect: &kept
      acked: 10
      state:
        - {partition: orders-0, leader: 2, leo: 10}
  switch-only:
    set: {eligible-leader-replicas: true}
    expect: *kept
