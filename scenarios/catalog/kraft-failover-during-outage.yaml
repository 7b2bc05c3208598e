name: kraft-failover-during-outage
about: A new controller gives a dead broker a fresh session, so its partitions wait twice as long for a leader (KIP-631).
params: {victim: controller, leader_at_16s: 1}
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 5}
  - say: Broker 1 dies. The controller will fence it once its 9 s session has run out.
  - kill: 1
  - wait: 6s
  - say: Sessions live only in the active controller's memory. A successor starts every one from zero.
  - kill: $victim
  - wait: 10s
  - check: {partition: orders-0, leader: $leader_at_16s}
  - until: {partition: orders-0, leader: 2, within: 15s}
  - produce: {by: shop, count: 5}
expect: &nothing-lost {acked: 10, duplicated: 0}
variants:
  standby:
    about: The death of a standby controller delays nothing.
    set: {victim: standby, leader_at_16s: 2}
    expect: *nothing-lost
