name: slow-leader-evicts-followers
about: A leader with a stalled disk blames its healthy followers, and then dies as the only ISR member (KAFKA-8733).
kafka: "3.9"
params: {leader: none}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all}}
  till: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - say: The followers are one record behind when the leader's disk stalls.
  - wait: 1s
  - hold: {name: fetches, api: Fetch, from: [2, 3], to: 1, partition: orders-0}
  - produce: {by: shop, count: 1, wait: false}
  - wait: 100ms
  - produce: {by: till, count: 1, wait: false}
  - until: {partition: orders-0, leo: 12}
  - disk: {node: 1, stalled: true}
  - release: fetches
  - say: Their fetches wait for that disk, and the leader counts the wait as their lag.
  - until: {partition: orders-0, isr: [1]}
  - kill: 1
  - until: {broker: 1, fenced: true}
  - say: Both followers have all that was committed, but only eligible leader replicas (ELR) let one of them lead.
  - check: {partition: orders-0, leader: $leader}
expect: {acked: 12, duplicated: 0}
variants:
  elr:
    set: {kafka: "4.4", leader: 2}
  switch-only:
    set: {eligible-leader-replicas: true, leader: 2}
