name: rack-failure
about: A rack loses power. Unless brokers declare their racks, some partition has all its replicas there (KIP-36).
params:
  servers: 6
cluster: {brokers: $servers}
topics:
  orders: {partitions: 6, replication-factor: 2}
producers:
  shop: {topic: orders, config: {acks: all, partitioner.class: RoundRobinPartitioner}}
steps:
  - say: Brokers 1 and 2 share a rack, as do 3 and 4, and 5 and 6. The controller has placed the replicas.
  - produce: {by: shop, count: 30}
  - power-loss: {node: [1, 2], keep: all}
  - until: {broker: [1, 2], fenced: true}
  - wait: 1s
settle: false
expect: {acked: 30, unavailable: 5}
variants:
  rack-aware:
    set:
      servers:
        - {id: 1, rack: a}
        - {id: 2, rack: a}
        - {id: 3, rack: b}
        - {id: 4, rack: b}
        - {id: 5, rack: c}
        - {id: 6, rack: c}
    expect: {acked: 30, unavailable: 0}
