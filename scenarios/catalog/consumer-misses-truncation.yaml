name: consumer-misses-truncation
about: After an unclean election, a consumer reads on past records that it never saw (KIP-320).
kafka: "2.2"
params: {new-records: 10}
topics:
  orders: {replicas: [[1, 2]], config: {unclean.leader.election.enable: true}}
producers:
  shop: {topic: orders, config: {acks: all}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 5}
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 5}
  - until: {consumer: audit, read: 10}
  - say: The consumer is at offset 10. While it stalls, broker 2 wins an unclean election with five records.
  - pause: audit
  - kill: 1
  - until: {broker: 1, fenced: true}
  - start: 2
  - until: {partition: orders-0, leader: 2, within: 10m}
  - produce: {by: shop, count: $new-records}
  - say: Offsets from 5 on hold new records. Only the epoch of its last record can tell the consumer so.
  - resume: audit
expect:
  acked: 20
  lost: 5
  violations: [consistent-read]
  state:
    - {consumer: audit, read: 15, skipped: 5, vanished: 5}
variants:
  out-of-range:
    about: The log is still short when the consumer returns, so it starts again from the beginning.
    set: {new-records: 2}
    expect:
      acked: 12
      lost: 5
      state:
        - {consumer: audit, read: 12, reread: 5, skipped: 0}
  validation:
    set: {kafka: "2.3"}
    expect: &rewinds
      acked: 20
      lost: 5
      state:
        - {consumer: audit, read: 20, reread: 0, skipped: 0, vanished: 5}
  switch-on:
    set: {consumer-validates-position: true}
    expect: *rewinds
  new-consumer:
    about: From 2.4 a consumer distrusts the epochs of older brokers (KAFKA-9212), and so is not protected.
    set: {kafka: "2.3", "audit:kafka": "3.9"}
  switch-off:
    set: {kafka: "4.4", consumer-validates-position: false}
