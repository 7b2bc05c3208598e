name: zookeeper-volume-wiped
about: ZooKeeper restarts with an empty disk. The brokers still have every record, but no topic (KAFKA-7335).
kafka: "2.3"
settle: false
cluster:
  config: {auto.create.topics.enable: false}
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: all, max.block.ms: 5000}}
steps:
  - produce: {by: shop, count: 10}
  - stop: [shop]
  - stop: 3
  - stop: 2
  - stop: 1
  - say: ZooKeeper's data was on a volume that does not outlive its container.
  - wipe: controller-1
  - start: [controller-1, brokers, shop]
  - wait: 5s
  - produce: {by: shop, count: 1}
expect:
  acked: 10
  failed: 1
  unavailable: 10
  state:
    - {broker: brokers, running: true, fenced: false}
variants:
  checked:
    about: From 2.4 the brokers notice the new cluster id, and exit. That makes the loss plain, but does not undo it.
    set: {kafka: "2.4"}
    expect: &refuse
      acked: 10
      failed: 1
      unavailable: 10
      state:
        - {broker: brokers, running: false}
  cluster-id-check:
    about: Kafka 2.3, with only that check.
    set: {cluster-id-check: true}
    expect: *refuse
