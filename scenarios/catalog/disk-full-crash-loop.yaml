name: disk-full-crash-loop
about: Full disks halt one broker after another, and a restart does not help. No acknowledged record is lost (KIP-112).
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all, retries: 0}}
steps:
  - produce: {by: shop, count: 10}
  - say: A broker whose only log directory cannot be written halts.
  - disk: {node: 3, full: true}
  - until: {partition: orders-0, isr: [1, 2]}
  - produce: {by: shop, count: 5}
  - say: Starting needs the disk too, so retention never gets to free any of it.
  - repeat:
      times: 2
      do:
        - start: 3
        - until: {broker: 3, running: false}
  - say: The other replicas hold the same data, so their disks fill as well.
  - disk: {node: 2, full: true}
  - until: {partition: orders-0, view: 1, isr: [1]}
  - produce: {by: shop, count: 5}
  - disk: {node: 1, full: true}
  - until: {partition: orders-0, leader: none}
  - say: The operator grows the disks.
  - disk: {node: brokers, full: false}
  - start: brokers
expect:
  acked: 15
  errors: {NOT_ENOUGH_REPLICAS: 5}
  state:
    - {partition: orders-0, hw: 15, isr: [1, 2, 3]}
