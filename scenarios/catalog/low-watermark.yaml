name: low-watermark
about: The low watermark is the smallest log start offset among live replicas.
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 10}
  - wait: 2s
  - say: Broker 3 is cut off from the leader, so it will not hear of the deletion.
  - cut: {a: 1, b: 3}
  - delete-records: {partition: orders-0, before: 6, wait: false}
  - wait: 3s
  - check: {partition: orders-0, log_start: 6, lw: 0, replicas: {2: {log_start: 6}, 3: {log_start: 0}}}
  - say: Broker 3 is alive and still starts at offset 0, which holds the low watermark there.
  - heal: all
  - until: {partition: orders-0, lw: 6, within: 1m}
expect: {acked: 10}
