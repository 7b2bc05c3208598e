name: no-quorum
about: Without a coordinator majority, leaders keep serving but none can be replaced.
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 5}
  - say: Two of the three controllers die, so no metadata can change. Writes need none.
  - kill: [controller-1, controller-2]
  - wait: 1m
  - produce: {by: shop, count: 5}
  - say: Now the partition's leader dies too, and nobody can name another.
  - kill: 1
  - wait: 1m
  - check: {partition: orders-0, leader: 1}
  - say: A second controller makes a majority. Broker 1's session must then run out all over again.
  - start: controller-1
  - until: {partition: orders-0, leader: 2, within: 2m}
  - wait: 1m
  - produce: {by: shop, count: 5}
expect: {acked: 15, duplicated: 0}
variants:
  zookeeper:
    about: The same, with three ZooKeeper servers.
    set: {kafka: "3.9", coordinator: zookeeper}
    expect: {acked: 15, duplicated: 0}
