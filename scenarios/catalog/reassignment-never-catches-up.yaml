name: reassignment-never-catches-up
about: A throttle below the rate of writes keeps a reassignment going for ever (KIP-73).
params: {second-throttle: 10kB/s, adding: [3]}
cluster:
  config: {replica.fetch.max.bytes: 50000}
topics:
  orders: {replicas: [[1, 2]]}
producers:
  history: {topic: orders, size: 10kB}
  shop: {topic: orders, size: 10kB, rate: 2/s}
steps:
  - produce: {by: history, count: 50}
  - say: Writes come at 20 kB/s, and the new replica may copy at 10 kB/s.
  - reassign: {partition: orders-0, replicas: [1, 3], throttle: 10kB/s}
  - wait: 2m
  - check: {partition: orders-0, adding: [3], leo: 290.., replicas: {3: {leo: ..160}}}
  - say: Broker 3 is further behind than when it began. Running the command again sets the throttle anew.
  - reassign: {partition: orders-0, replicas: [1, 3], throttle: $second-throttle}
  - wait: 1m
  - check: {partition: orders-0, adding: $adding}
  - say: Once the writes stop, any throttle will do.
expect:
  failed: 0
  state:
    - {partition: orders-0, ar: [1, 3], isr: [1, 3]}
variants:
  raised:
    set: {second-throttle: 100kB/s, adding: []}
