about: A controlled shutdown does not end the session, so the next registration waits for it to expire.
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 3}
  - stop: leader(orders-0)
    as: old
  - start: old
  - never: {partition: orders-0, leader: none}
  - until: {partition: orders-0, leader: 2, isr: [1, 2, 3], within: 15s}
  - wait: 2s
  - elect: {partition: orders-0, type: preferred}
  - wait: 2s
  - produce: {by: shop, count: 3}
expect: {acked: 6, duplicated: 0}
