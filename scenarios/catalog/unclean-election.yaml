name: unclean-election
about: A stale replica is elected, and acknowledged records vanish.
topics:
  orders:
    replicas: [[1, 2]]
    config: {unclean.leader.election.enable: true}
producers:
  shop: {topic: orders, config: {acks: all}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 10}
  - say: Broker 2 shuts down, so the next ten records exist on broker 1 alone.
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 10}
  - until: {consumer: audit, read: 20}
  - say: The only in-sync replica dies.
  - kill: 1
  - until: {partition: orders-0, leader: none}
  - say: Broker 2 returns without those records. It may lead only if unclean election is enabled.
  - start: 2
  - wait: 6m
expect:
  acked: 20
  lost: 10
  state:
    - {partition: orders-0, leo: 10, replicas: {1: {leo: 10}}}
    - {consumer: audit, vanished: 10}
variants:
  safe:
    set: {unclean.leader.election.enable: false}
    expect:
      acked: 20
      state:
        - {partition: orders-0, hw: 20, replicas: {2: {leo: 20}}}
