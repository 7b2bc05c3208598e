name: kraft-wiped-voter
about: A controller with a blank disk votes for a stale one, and committed metadata is lost (the case for KIP-853).
params: {time_to_catch_up: 0s}
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]]}
steps:
  - say: One controller is down, so a new topic commits on just the other two.
  - {kill: standby, as: stale}
  - create-topic: {name: payments, replicas: [[1, 2, 3]]}
  - wait: 2s
  - say: One of those gets a new disk. A static quorum knows voters by id, so its vote counts as before.
  - {wipe: standby, as: blank}
  - start: blank
  - wait: $time_to_catch_up
  - say: The leader dies. A broker halts if the next one lacks what it knows to be committed.
  - kill: controller
  - start: stale
  - wait: 20s
settle: false
expect:
  state:
    - {quorum: kraft, leader: stale}
    - {broker: brokers, running: false}
variants:
  caught-up:
    about: Given time to copy the log, the wiped voter refuses the stale one and leads itself.
    set: {time_to_catch_up: 5s}
    expect:
      state:
        - {quorum: kraft, leader: blank}
        - {broker: brokers, running: true, fenced: false}
