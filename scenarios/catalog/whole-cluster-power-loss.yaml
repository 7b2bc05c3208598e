name: whole-cluster-power-loss
about: Kafka does not fsync on append, so three replicas on one power feed are one replica.
cluster:
  disk: {writeback: never}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 6}
  - say: The operating systems write the first six records to disk.
  - flush: brokers
  - say: Four more reach all three page caches, and the disks only if flush.messages says so.
  - produce: {by: shop, count: 4}
  - say: Power fails everywhere at once, and what was not on disk is gone.
  - power-loss: {node: brokers, keep: none}
  - wait: 1m
expect:
  acked: 10
  lost: 4
  state:
    - {partition: orders-0, hw: 6, isr: [1, 2, 3]}
variants:
  fsync:
    set: {flush.messages: 1}
    expect:
      acked: 10
      state:
        - {partition: orders-0, hw: 10}
