name: cached-zkversion-stuck
about: A leader misses the reply to its ISR write, and can never change the ISR again (KAFKA-1382, before 0.8.2).
kafka: "0.8.2"
switches: {recognises-own-isr-write: false}
settle: false
topics:
  orders: {replicas: [[2, 3, 1]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 5}
  - stop: 3
  - say: Broker 3 comes back. The leader adds it to the ISR in ZooKeeper, but the reply is lost.
  - drop: {api: ZkWrite, kind: response, to: 2}
  - start: 3
  - until: {partition: orders-0, isr: [1, 2, 3]}
  - say: The leader reconnects and writes again. The znode's version has moved on, by its own first write.
  - wait: 5s
  - say: Now a follower stalls. Writes can go on only if the leader drops it from the ISR.
  - cut: {a: 1, b: 2}
  - produce: {by: shop, count: 1}
expect:
  acked: 5
  unknown: 1
  state:
    - {partition: orders-0, isr: [1, 2, 3], hw: 5, leo: 6}
variants:
  fixed:
    about: From 0.8.2 the leader reads the znode, finds its own write there, and adopts the version.
    set: {recognises-own-isr-write: true}
    expect: &shrinks
      acked: 6
      state:
        - {partition: orders-0, isr: [2, 3], hw: 6}
  last-with-leader-writes:
    about: 2.6 is the last release whose leaders write to ZooKeeper, and it recovers in the same way.
    set: {kafka: "2.6", recognises-own-isr-write: true, replica.lag.time.max.ms: 10000}
    expect: *shrinks
