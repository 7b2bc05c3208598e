name: unclean-setting-ignored
about: Before 3.9, a KRaft controller ignores unclean.leader.election.enable and leaves the partition offline (KAFKA-12670).
kafka: "3.8"
params: {leader: none}
topics:
  orders: {replicas: [[1, 2]], config: {unclean.leader.election.enable: true}}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 5}
  - kill: 1
  - until: {partition: orders-0, leader: none}
  - say: Broker 2 returns without five records. The topic asks for availability before durability.
  - start: 2
  - wait: 6m
  - check: {partition: orders-0, leader: $leader}
expect: {acked: 15}
variants:
  obeyed:
    set: {kafka: "3.9", leader: 2}
    expect: {acked: 15, lost: 5}
  switch-only:
    set: {kraft-unclean-elections: true, leader: 2}
    expect: {acked: 15, lost: 5}
