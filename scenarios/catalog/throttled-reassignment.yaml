name: throttled-reassignment
about: A new broker takes over a replica, at a pace that a throttle sets (KIP-73).
params: {throttle: 200kB/s, copied: 40..70}
cluster:
  brokers: [1, 2, 3, {id: 4, spare: true}]
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, size: 100kB}
steps:
  - produce: {by: shop, count: 100}
  - say: A fourth broker joins. It gets no replicas by itself.
  - start: 4
  - until: {broker: 4, fenced: false}
  - wait: 1s
  - say: It is to replace the leader, and must copy 10 MB first. Until then the partition has four replicas.
  - reassign: {partition: orders-0, replicas: [4, 2, 3], throttle: $throttle}
  - wait: 25s
  - check: {partition: orders-0, replicas: {4: {leo: $copied}}}
  - say: The throttle does not hold back the ISR, so writes go on at full speed.
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, ar: [4, 2, 3]}
expect:
  acked: 110
  state:
    - {partition: orders-0, leader: 4, isr: [2, 3, 4], hw: 110}
variants:
  generous:
    set: {throttle: 100MB/s, copied: 100}
