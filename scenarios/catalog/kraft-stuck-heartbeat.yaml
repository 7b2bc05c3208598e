name: kraft-stuck-heartbeat
about: One heartbeat that gets no answer costs a healthy broker its session and its partitions (KAFKA-14392).
kafka: "3.3.1"
topics:
  orders: {replicas: [[1, 2, 3]]}
steps:
  - say: One of broker 1's heartbeats hangs. Only when it times out does the broker connect anew and send another.
  - hold: {name: stuck, api: BrokerHeartbeat, from: 1, count: 1}
  - wait: 40s
expect:
  state:
    - {partition: orders-0, leader: 2}
variants:
  fixed:
    about: From 3.3.2 the timeout is half a session, not 30 s.
    set: {kafka: "3.3.2"}
    expect: &still-leads
      state:
        - {partition: orders-0, leader: 1, leader_epoch: 0}
  short-heartbeat-timeout:
    about: The same release, with only the shorter timeout.
    set: {short-heartbeat-timeout: true}
    expect: *still-leads
