name: torn-tail
about: Recovery cuts a half-written batch, and the follower fetches it again.
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 10}
  - say: Broker 3 dies, and the last batch on its disk loses its final bytes.
  - kill: 3
  - until: {broker: 3, fenced: true}
  - damage: {node: 3, partition: orders-0, cut-bytes: 7}
  - say: It restarts cut off from the leader, so that we see what recovery alone leaves.
  - cut: {a: 1, b: 3}
  - start: 3
  - until: {broker: 3, fenced: false}
  - check: {partition: orders-0, isr: [1, 2], replicas: {3: {leo: 9}}}
  - say: Recovery dropped the torn batch. Once the link heals, broker 3 fetches it again.
expect:
  acked: 10
  state:
    - {partition: orders-0, isr: [1, 2, 3], replicas: {3: {leo: 10}}}
