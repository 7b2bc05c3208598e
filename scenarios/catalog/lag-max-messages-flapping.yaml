name: lag-max-messages-flapping
about: One burst drops healthy followers from the ISR, which counts lag in records (KIP-16).
kafka: "0.8.2"
params: {isr: [1]}
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - link: {a: 1, b: [2, 3], bandwidth: 1Mbit}
  - at: 7s
  - say: A burst of 5,000 records takes the followers five seconds to copy. The leader checks its ISR every ten.
  - produce: {by: shop, count: 5000, burst: true}
  - at: 11s
  - check: {partition: orders-0, isr: $isr}
  - say: The followers never stopped fetching, and soon have everything.
  - until: {partition: orders-0, isr: [1, 2, 3], hw: 5000, within: 5s}
expect: {acked: 5000}
variants:
  by-time:
    set: {kafka: "0.9", isr: [1, 2, 3]}
  switch-on:
    set: {isr-by-time: true, isr: [1, 2, 3]}
  higher-limit:
    set: {replica.lag.max.messages: 10000, isr: [1, 2, 3]}
