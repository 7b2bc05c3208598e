name: latest-offset-goes-backwards
about: A new leader gives a lower latest offset than the old one did (KIP-207).
kafka: "2.1"
topics:
  orders: {replicas: [[1, 2, 3]]}
producers:
  shop: {topic: orders, config: {acks: all}}
consumers:
  ticker: {topics: [orders], config: {auto.offset.reset: latest}}
steps:
  - kill: ticker
  - produce: {by: shop, count: 5}
  - wait: 1s
  - produce: {by: shop, count: 5, burst: true}
  - hold: {name: news, api: Fetch, kind: response, from: 1, to: [2, 3]}
  - say: The leader's HW is 10, and the followers' still 5. A consumer that wants only new records starts at 10.
  - start: ticker
  - wait: 1s
  - kill: [ticker, 1]
  - hold: {name: slow-follower, api: Fetch, from: 3, to: 2}
  - until: {held: slow-follower}
  - say: Broker 2 leads, and its HW stays at 5 until broker 3 fetches. The consumer starts again, and asks for the end.
  - start: ticker
  - wait: 3s
  - release: slow-follower
expect:
  acked: 10
  violations: [consistent-read]
  state:
    - {consumer: ticker, read: 5}
variants:
  offset-not-available:
    set: {kafka: "2.2"}
    expect: &waits
      acked: 10
      state:
        - {consumer: ticker, read: 0}
  switch-on:
    set: {monotonic-list-offsets: true}
    expect: *waits
  today:
    set: {kafka: "4.4"}
    expect: *waits
  switch-off:
    set: {kafka: "4.4", monotonic-list-offsets: false}
