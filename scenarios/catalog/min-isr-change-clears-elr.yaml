name: min-isr-change-clears-elr
about: Changing min.insync.replicas during an outage makes the controller forget which replicas are complete (KIP-966).
params: {changes: 1, leader: none}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 10}
  - stop: 3
  - stop: 2
  - until: {partition: orders-0, isr: [1], elr: [2]}
  - say: Writes are refused now, which tempts an operator to lower the minimum.
  - repeat:
      times: $changes
      do: [alter-config: {topic: orders, config: {min.insync.replicas: 1}}]
  - kill: 1
  - until: {partition: orders-0, leader: none}
  - start: 2
  - until: {broker: 2, fenced: false}
  - say: Broker 2 has every record, but may lead only if it is still an eligible leader replica (ELR).
  - check: {partition: orders-0, leader: $leader}
expect: {acked: 10}
variants:
  left-alone:
    set: {changes: 0, leader: 2}
