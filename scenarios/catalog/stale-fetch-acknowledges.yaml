name: stale-fetch-acknowledges
about: A late fetch from a broker's earlier life acknowledges a record that the broker has since lost (KAFKA-15221).
kafka: "3.6"
cluster:
  disk: {writeback: never}
  config: {replica.lag.time.max.ms: 120000}
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: all, request.timeout.ms: 60000}}
steps:
  - produce: {by: shop, count: 10}
  - wait: 1s
  - flush: brokers
  - say: A new record waits for broker 3. Broker 2 has it, but the fetch that says so is delayed.
  - hold: {name: slow-follower, api: Fetch, from: 3, to: 1}
  - until: {held: slow-follower}
  - when:
      event: after_follower_append
      do: [hold: {name: stale, api: Fetch, from: 2, to: 1, count: 1}]
  - produce: {by: shop, count: 1, wait: false}
  - until: {held: stale}
  - say: Broker 2 loses the record to a power loss. It still reaches the HW, so it rejoins the ISR.
  - power-loss: {node: 2, keep: none}
  - until: {broker: 2, fenced: true}
  - start: 2
  - hold: {name: record, api: Fetch, from: 2, to: 1}
  - until: {broker: 2, fenced: false}
  - wait: 1s
  - hold: {name: reply, api: Fetch, kind: response, from: 1, to: 2}
  - release: record
  - until: {partition: orders-0, isr: [1, 2, 3]}
  - say: The old fetch arrives. Only its broker epoch can show that it is out of date.
  - release: stale
  - release: slow-follower
  - wait: 1s
  - destroy: 1
  - until: {partition: orders-0, view: 2, leader: 2}
expect: {acked: 11, lost: 1, violations: [isr-completeness]}
variants:
  fixed:
    set: {kafka: "3.7"}
    expect: {acked: 11}
  switch-on:
    set: {stale-fetches-refused: true}
    expect: {acked: 11}
