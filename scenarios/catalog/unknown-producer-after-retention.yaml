name: unknown-producer-after-retention
about: A broker forgets an idempotent producer with its records, and stores a retry again (KIP-360, KAFKA-7190).
kafka: "2.3"
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop:
    topic: orders
    config: {acks: all, enable.idempotence: true, retries: 100, max.in.flight.requests.per.connection: 1}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 5}
  - hold: {name: reply, api: Produce, kind: response, to: shop, count: 1}
  - produce: {by: shop, count: 1, wait: false}
  - until: {consumer: audit, read: 6}
  - say: The sixth record has been read, but its reply is late. All six are purged, as Kafka Streams does with its own topics.
  - delete-records: {partition: orders-0, before: 6}
  - say: The producer times out and sends it again. Only a broker that still knows the producer can tell a retry.
  - wait: 40s
expect:
  acked: 6
  state:
    - {consumer: audit, read: 7}
variants:
  out-of-order:
    about: In 0.11 a forgotten producer gets OUT_OF_ORDER_SEQUENCE_NUMBER, and the send fails.
    set: {kafka: "0.11"}
    expect: {acked: 5, unknown: 1, errors: {OUT_OF_ORDER_SEQUENCE_NUMBER: 1}}
  fixed:
    set: {kafka: "2.4"}
    expect: &once
      acked: 6
      state:
        - {consumer: audit, read: 6}
  switch-on:
    set: {producers-outlive-records: true}
    expect: *once
  today:
    set: {kafka: "4.4"}
    expect: *once
