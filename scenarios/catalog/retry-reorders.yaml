name: retry-reorders
about: With two requests in flight, a retry puts the first record behind the second, unless the producer is idempotent (KIP-98).
topics:
  orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all, enable.idempotence: false}}
steps:
  - produce: {by: shop, count: 5}
  - stop: 2
  - until: {partition: orders-0, view: 1, isr: [1]}
  - say: The leader refuses A, as the ISR is too small. That answer is slow to arrive.
  - hold: {name: refusal, api: Produce, kind: response, to: shop}
  - produce: {by: shop, value: A, wait: false}
  - until: {held: refusal}
  - start: 2
  - until: {partition: orders-0, view: 1, isr: [1, 2]}
  - say: The ISR is whole again when B follows. Only a sequence number can tell the leader that A is missing.
  - produce: {by: shop, value: B, wait: false}
  - wait: 1s
  - release: refusal
expect: {acked: 7, reordered: 1}
variants:
  idempotent:
    set: {enable.idempotence: true}
    expect: {acked: 7, reordered: 0}
  one-in-flight:
    set: {max.in.flight.requests.per.connection: 1}
    expect: {acked: 7, reordered: 0}
