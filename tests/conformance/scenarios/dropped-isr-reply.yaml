about: The reply to an ISR change is lost, so the leader learns of it from the metadata log.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 3}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 3}
  - kill: 3
  - until: {partition: orders-0, isr: [1, 2], elr: [3]}
  - drop: {api: AlterPartition, kind: response}
  - produce: {by: shop, count: 2, wait: false}
  - start: 3
  - until: {partition: orders-0, isr: [1, 2, 3], hw: 5, within: 10s}
expect: {acked: 5, duplicated: 0}
