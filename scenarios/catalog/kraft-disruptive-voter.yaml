name: kraft-disruptive-voter
about: A controller that was cut off returns with a higher epoch, and unseats a healthy leader (KIP-996).
kafka: "3.9"
params: {leader_on_return: none}
cluster: {controllers: 3}
topics:
  orders: {replicas: [[1, 2, 3]]}
steps:
  - say: A standby controller is cut off. Without pre-vote, each election that it starts raises its epoch.
  - {isolate: standby, as: outsider}
  - wait: 40s
  - check: {quorum: kraft, leader: any, epoch: "<=6"}
  - say: It returns. A leader that hears of a higher epoch must step down, though nothing is wrong with it.
  - heal: all
  - until: {quorum: kraft, leader: $leader_on_return, within: 5s}
  - wait: 20s
expect:
  state:
    - {quorum: kraft, leader: any, epoch: ">=13"}
    - {controller: outsider, state: follower}
variants:
  fixed:
    about: From 4.0 it first asks whether it could win, so its epoch stays put and the leader remains.
    set: {kafka: "4.0", leader_on_return: any}
    expect: &undisturbed
      state:
        - {quorum: kraft, leader: any, epoch: "<=6"}
        - {controller: outsider, state: follower}
  pre-vote:
    about: The same release, with only pre-vote added.
    set: {pre-vote: true, leader_on_return: any}
    expect: *undisturbed
