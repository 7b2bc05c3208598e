about: A follower whose log ends before the leader's begins starts again there.
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 3}
  - stop: 3
  - produce: {by: shop, count: 7}
  - wait: 2s
  - delete-records: {partition: orders-0, before: 6}
  - create-topic: {name: spare, replicas: [[2, 1]]}
  - wait: 2s
  - produce: {by: shop, topic: spare, count: 2}
expect:
  acked: 12
  state:
    - {partition: orders-0, lw: 6, replicas: {3: {log_start: 6, leo: 10}}}
