name: zombie-leader
about: A leader cut off from the cluster keeps acknowledging acks=1 writes.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, hw: 10}
  - say: Broker 1 loses the rest of the cluster, but the producer can still reach it.
  - cut: {a: 1, b: [2, 3, controllers]}
  - until: {partition: orders-0, leader: 2}
  - wait: 1s
  - say: Broker 2 leads now. Broker 1 has not heard, and goes on taking writes.
  - produce: {by: shop, count: 5}
  - say: When the links heal, broker 1 truncates whatever it took alone.
expect:
  acked: 15
  lost: 5
  state:
    - {partition: orders-0, leo: 10, replicas: {1: {leo: 10}}}
variants:
  acks-all:
    set: {acks: all}
    expect: {acked: ">=10", duplicated: 0}
  zookeeper:
    set: {kafka: "3.9", coordinator: zookeeper}
