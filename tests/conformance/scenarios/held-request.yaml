about: A held request arrives after its sender gave up, behind its own retry and a later record.
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: all, enable.idempotence: false, request.timeout.ms: 3000}}
steps:
  - produce: {by: shop, count: 2}
  - hold: {name: late, api: Produce, from: shop, count: 1}
  - produce: {by: shop, count: 2}
  - check: {held: late}
  - release: late
  - wait: 2s
expect: {acked: 4, duplicated: 1}
variants:
  idempotent:
    set: {enable.idempotence: true}
    expect: {acked: 4, duplicated: 0}
