name: retry-duplicates
about: A lost reply makes the producer send a stored record again (KIP-98).
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: all, enable.idempotence: false}}
steps:
  - produce: {by: shop, count: 5}
  - say: The next record is stored, but its reply is lost, so the producer sends it again.
  - drop: {api: Produce, kind: response, to: shop}
  - produce: {by: shop, count: 1}
  - say: Only an idempotent producer's sequence numbers let the leader recognise a retry.
expect:
  acked: 6
  duplicated: 1
  state:
    - {partition: orders-0, leo: 7}
variants:
  idempotent:
    set: {enable.idempotence: true}
    expect:
      acked: 6
      duplicated: 0
      state:
        - {partition: orders-0, leo: 6}
  before-idempotence:
    set: {kafka: "0.10.2", retries: 5}
  first-idempotent:
    set: {kafka: "0.11", retries: 5, enable.idempotence: true, max.in.flight.requests.per.connection: 1}
    expect: {acked: 6, duplicated: 0}
