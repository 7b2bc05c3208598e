name: isr-of-one-then-unclean-election
about: An ISR of one acknowledges acks=all, and an unclean election loses it all (Jepsen 2013; KAFKA-1555).
kafka: "0.8.2"
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - wait: 1s
  - say: The leader loses its followers, but not ZooKeeper, and shrinks the ISR to itself.
  - cut: {a: 1, b: [2, 3]}
  - until: {partition: orders-0, isr: [1]}
  - wait: 1s
  - produce: {by: shop, count: 10}
  - say: Now it loses ZooKeeper too. Before 0.11, a replica outside the ISR may take over by default.
  - isolate: 1
  - until: {broker: 1, fenced: true}
  - wait: 5s
expect: {acked: 20, lost: 10}
variants:
  min-isr:
    about: The leader refuses what it cannot replicate.
    set: {min.insync.replicas: 2}
    expect: {acked: 10, failed: 10, errors: {NOT_ENOUGH_REPLICAS: 10}}
  no-unclean-election:
    about: The partition has no leader until broker 1 returns.
    set: {unclean.leader.election.enable: false}
    expect: {acked: 20}
  new-default:
    set: {kafka: "0.11"}
    expect: {acked: 20}
