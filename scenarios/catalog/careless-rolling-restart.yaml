name: careless-rolling-restart
about: A rolling restart that does not wait for full ISRs takes down a partition that could spare any one broker.
params: {await: nothing}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop:
    topic: orders
    rate: 2/s
    config: {acks: all, request.timeout.ms: 2000, delivery.timeout.ms: 3000, max.block.ms: 3000}
steps:
  - wait: 2s
  - say: From 4.0 a restarted broker must wait for its old session to end, and by then the next one has stopped.
  - rolling-restart: {node: brokers, await: $await}
  - until: {partition: orders-0, isr: [1, 2, 3]}
expect: {failed: 1.., duplicated: 0}
variants:
  careful:
    set: {await: isr}
    expect: {failed: 0, unknown: 0, duplicated: 0}
