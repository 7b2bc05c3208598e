name: reassignment-shrinks-isr
about: Lowering the replication factor drops an in-sync replica and keeps a dead one, so writes fail (KAFKA-15665).
kafka: "3.7"
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all, retries: 0}}
steps:
  - produce: {by: shop, count: 5}
  - stop: 2
  - until: {partition: orders-0, isr: [1, 3]}
  - say: The reassignment adds nothing. Whether it waits for broker 2 before it removes broker 3 depends on the release.
  - reassign: {partition: orders-0, replicas: [1, 2]}
  - wait: 1s
  - produce: {by: shop, count: 5}
expect: {acked: 5, errors: {NOT_ENOUGH_REPLICAS: 5}}
variants:
  fixed:
    set: {kafka: "3.8"}
    expect: &waits
      acked: 10
      state:
        - {partition: orders-0, ar: [1, 2]}
  switch-only:
    set: {reassignment-awaits-targets: true}
    expect: *waits
