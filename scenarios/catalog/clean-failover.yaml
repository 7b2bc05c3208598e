name: clean-failover
about: The next replica in assignment order takes over once the dead leader's session expires.
topics:
  orders: {replicas: [[1, 3, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - produce: {by: shop, count: 10}
  - say: The leader dies. Nobody replaces it until its 9 s session at the controller expires.
  - kill: 1
  - wait: 5s
  - check: {partition: orders-0, leader: 1}
  - until: {partition: orders-0, leader: 3, leader_epoch: 1, isr: [2, 3], within: 7s}
  - say: Broker 3 leads, because it comes before broker 2 in the assignment.
  - produce: {by: shop, count: 10}
  - say: Broker 1 returns as a follower, and leads again at the next check of preferred leaders.
  - start: 1
  - until: {partition: orders-0, leader: 3, isr: [1, 2, 3], within: 30s}
  - until: {partition: orders-0, leader: 1, within: 6m}
expect:
  acked: 20
  duplicated: 0
  state:
    - {partition: orders-0, hw: 20, leo: 20}
    - {consumer: audit, read: 20, reread: 0}
