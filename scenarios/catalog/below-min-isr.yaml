name: below-min-isr
about: Below min.insync.replicas, acks=all is refused, and acks=1 is stored but stays invisible.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  strict: {topic: orders, config: {acks: all, retries: 0, enable.idempotence: false}}
  loose: {topic: orders, config: {acks: 1}}
steps:
  - wait: 1s
  - say: With all three replicas in sync, acks=all writes succeed.
  - produce: {by: strict, count: 10}
  - say: Two followers shut down, which leaves the ISR below min.insync.replicas.
  - stop: 3
  - stop: 2
  - until: {partition: orders-0, isr: [1], elr: [2]}
  - wait: 1s
  - say: The leader now refuses acks=all before it writes anything.
  - produce: {by: strict, count: 3}
  - say: It still takes acks=1, but the high watermark is frozen, so no consumer sees these yet.
  - produce: {by: loose, count: 4}
  - wait: 5s
  - check: {partition: orders-0, hw: 10, leo: 14}
expect:
  acked: 14
  failed: 3
  errors: {NOT_ENOUGH_REPLICAS: 3}
  state:
    - {partition: orders-0, isr: [1, 2, 3], elr: [], hw: 14}
