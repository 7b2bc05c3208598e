name: acks1-graceful-handover
about: A planned change of leader loses acks=1 writes, with no crash and no error (KAFKA-20554).
topics:
  orders: {replicas: [[1, 2]]}
producers:
  shop: {topic: orders, config: {acks: 1}}
steps:
  - say: Broker 1 is restarted, so broker 2 leads for a while.
  - stop: 1
  - start: 1
  - until: {partition: orders-0, leader: 2, isr: [1, 2]}
  - produce: {by: shop, count: 10}
  - until: {partition: orders-0, hw: 10}
  - say: Leadership goes back to broker 1, which hears of it first and stops fetching.
  - hold: {name: news, api: Fetch, kind: response, from: controllers, to: 2}
  - elect: {partition: orders-0}
  - until: {partition: orders-0, view: 1, leader: 1}
  - say: Broker 2 still believes that it leads, and takes two more records.
  - produce: {by: shop, count: 2, burst: true, wait: false}
  - wait: 200ms
  - release: news
expect:
  acked: 12
  lost: 2
  errors: {}
variants:
  acks-all:
    set: {acks: all}
    expect: {acked: 12, duplicated: 0, errors: {}}
