about: >-
  An idempotent producer retries two stored batches on a sole replica that was killed and has recovered.
  Both are stored again.
topics:
  orders: {replicas: [[1]]}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 1}
  - hold: {name: reply, api: Produce, kind: response, count: 1}
  - produce: {by: shop, count: 1, wait: false}
  - wait: 1s
  - produce: {by: shop, count: 1, wait: false}
  - wait: 1s
  - kill: 1
  - until: {broker: 1, fenced: true}
  - start: 1
  - wait: 30s
expect: {acked: 3, duplicated: 2, violations: [duplicate]}
