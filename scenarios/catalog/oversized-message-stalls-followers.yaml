name: oversized-message-stalls-followers
about: One message above replica.fetch.max.bytes leaves a partition with its leader alone, for good (KIP-74).
kafka: "0.10.0"
settle: false
topics:
  orders: {replicas: [[1, 2, 3]], config: {max.message.bytes: 3000000}}
producers:
  shop: {topic: orders, config: {acks: 1}}
  bulk: {topic: orders, size: 2000000, config: {acks: 1, max.request.size: 3000000}}
steps:
  - produce: {by: shop, count: 5}
  - say: The topic allows a message of 2 MB, but followers ask for at most 1 MiB.
  - produce: {by: bulk, count: 1}
  - produce: {by: shop, count: 5}
  - wait: 25s
expect:
  acked: 11
  state:
    - {partition: orders-0, isr: [1], replicas: {2: {leo: 5}, 3: {leo: 5}}}
variants:
  fixed:
    set: {kafka: "0.10.1"}
    expect: &replicated
      acked: 11
      state:
        - {partition: orders-0, isr: [1, 2, 3], hw: 11}
  switch-on:
    set: {oversized-messages-fetched: true}
    expect: *replicated
