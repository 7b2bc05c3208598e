name: acks1-leader-kill
about: A leader dies with acks=1 writes that no follower has copied. This is by design, in every release.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, hw: 10}
  - say: Replication falls behind, so the next five records reach the leader alone.
  - cut: {a: 1, b: [2, 3]}
  - produce: {by: shop, count: 5, burst: true, wait: false}
  - until: {partition: orders-0, leo: 15}
  - wait: 1s
  - kill: 1
  - until: {partition: orders-0, leader: 2}
  - wait: 1s
  - say: The election is clean, since broker 2 has all that was committed. A producer resends only what was not acknowledged.
expect:
  acked: 15
  lost: 5
  state:
    - {partition: orders-0, leo: 10}
variants:
  acks-0:
    set: {acks: 0}
  acks-all:
    set: {acks: all}
    expect:
      acked: 15
      duplicated: 0
      state:
        - {partition: orders-0, leo: 15}
