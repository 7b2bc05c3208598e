name: fenced-broker-joins-isr
about: A fenced broker rejoins the ISR and ends as its only member, so a healthy broker may not lead (KIP-841).
kafka: "3.2"
params: {isr: [1, 2], leader: none}
cluster: {coordinator: kraft}
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - say: Broker 2's heartbeats stop arriving. It is fenced, but goes on fetching.
  - hold: {name: heartbeats, api: BrokerHeartbeat, from: 2}
  - until: {broker: 2, fenced: true}
  - wait: 5s
  - check: {partition: orders-0, isr: $isr}
  - say: The leader crashes. If broker 2 is in the ISR, the controller counts on it, though it cannot lead.
  - kill: 1
  - until: {partition: orders-0, leader: none}
  - start: 1
  - until: {broker: 1, fenced: false}
  - wait: 30s
  - say: Broker 1 is back with every record. It leads only if it was the last member of the ISR.
  - check: {partition: orders-0, leader: $leader}
expect: {acked: 10, violations: [replica-sets]}
variants:
  fixed:
    set: {kafka: "3.3", isr: [1], leader: 1}
    expect: {acked: 10}
  switch-only:
    set: {fenced-brokers-leave-isr: true, isr: [1], leader: 1}
    expect: {acked: 10}
