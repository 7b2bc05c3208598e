name: kraft-isolated-leader-never-resigns
about: A controller cut off from the other voters goes on leading, and keeps the brokers from its successor (KAFKA-15489).
kafka: "3.6"
params: {old_state: leader, fenced: true}
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
steps:
  - produce: {by: shop, count: 5}
  - say: The active controller loses the other two voters, but every broker can still reach it.
  - {cut: {a: controller, b: controllers}, as: old}
  - wait: 20s
  - say: Brokers stay with a leader for as long as it answers their fetches, and send their heartbeats there.
  - check: {controller: old, state: $old_state}
  - check: {quorum: kraft, leader: any}
  - check: {broker: brokers, fenced: $fenced}
  - say: Whatever the new controller has decided, broker 1 believes that it leads, and takes writes.
  - check: {partition: orders-0, view: 1, leader: 1, isr: [1, 2, 3]}
  - produce: {by: shop, count: 5}
expect: &nothing-lost {acked: 10, duplicated: 0}
variants:
  fixed:
    about: From 3.7 it resigns after 3 s, so the brokers find the new controller in time.
    set: {kafka: "3.7", old_state: candidate, fenced: false}
    expect: *nothing-lost
  check-quorum:
    about: The same release, with only the resignation added.
    set: {check-quorum: true, old_state: candidate, fenced: false}
    expect: *nothing-lost
