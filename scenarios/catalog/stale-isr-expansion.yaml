name: stale-isr-expansion
about: A late ISR expansion admits a replica whose disk was replaced meanwhile (KIP-903).
kafka: "3.3"
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 10}
  - say: Broker 2 returns and catches up. The leader asks to add it to the ISR, but the request is delayed.
  - hold: {name: expansion, api: AlterPartition, from: 1}
  - start: 2
  - until: {held: expansion}
  - say: Broker 2 gets an empty disk, and registers again before it has copied anything.
  - wipe: 2
  - until: {broker: 2, fenced: true}
  - cut: {a: 1, b: 2}
  - start: 2
  - until: {broker: 2, fenced: false}
  - say: The request arrives. Only a broker epoch in it can show that it speaks of broker 2's previous life.
  - release: expansion
  - wait: 1s
  - kill: 1
  - wait: 30s
expect: {acked: 20, lost: 20, violations: [isr-completeness]}
variants:
  broker-epochs:
    set: {kafka: "3.5"}
    expect: {acked: 20}
  switch-only:
    set: {isr-broker-epochs: true}
    expect: {acked: 20}
