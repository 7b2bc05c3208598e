about: An idempotent producer carries on with a leader that lost its latest sequence numbers.
topics:
  orders: {replicas: [[1, 2]], config: {unclean.leader.election.enable: true}}
producers:
  shop: {topic: orders}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 3}
  - stop: 2
  - produce: {by: shop, count: 3}
  - until: {consumer: audit, read: 6}
  - kill: 1
  - until: {partition: orders-0, leader: none}
  - start: 2
  - until: {partition: orders-0, leader: 2}
  - produce: {by: shop, count: 5}
  - until: {consumer: audit, read: 11}
expect: {acked: 11, lost: 3, duplicated: 0}
