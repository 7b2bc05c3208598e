name: maximal-isr
about: While an ISR change is in flight, the HW waits for the old members and the new (KIP-497).
kafka: "2.7"
params: {isr-change: AlterPartition}
settle: false
cluster:
  config: {replica.lag.time.max.ms: 4000}
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 5}
  - wait: 1s
  - when:
      event: IsrExpansionProposed
      do:
        - hold: {name: expansion, api: $isr-change, from: 1}
        - hold: {name: stuck-follower, api: Fetch, from: 2, to: 1}
  - start: 2
  - until: {held: stuck-follower}
  - say: Broker 2 caught up and then stalled. The request to add it is on its way, and could succeed at any moment.
  - wait: 5s
  - produce: {by: shop, count: 1, wait: false}
  - wait: 2s
  - say: So the leader commits nothing without broker 2, though the ISR is still only itself.
expect:
  acked: 6
  state:
    - {partition: orders-0, isr: [1], hw: 5, leo: 6}
variants:
  today:
    set: {kafka: "4.4"}
  zookeeper-write:
    about: Before 2.7 the leader holds the partition's lock until ZooKeeper answers, so even acks=1 waits.
    set: {kafka: "2.6", isr-change: ZkWrite}
    expect: &blocked
      acked: 5
      state:
        - {partition: orders-0, isr: [1], hw: 5, leo: 5}
  switch-off:
    set: {alter-partition: false, isr-change: ZkWrite}
    expect: *blocked
