name: corrupt-checkpoint-after-power-loss
about: One unreadable leader-epoch-checkpoint keeps a whole broker from starting, until its disk is wiped.
params: {wipes: 1}
topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 10}
  - flush: 3
  - say: Broker 3 loses power, and its disk garbles one small file.
  - power-loss: {node: 3, keep: all}
  - damage: {node: 3, partition: orders-0, file: leader-epoch-checkpoint, flip-byte: 0, bit: 6}
  - until: {partition: orders-0, isr: [1, 2]}
  - start: 3
  - until: {broker: 3, running: false}
  - produce: {by: shop, count: 10}
  - say: Every restart ends the same way. Wiping the disk is safe, as the ISR has every record.
  - repeat: {times: $wipes, do: [wipe: 3]}
expect:
  acked: 20
  state:
    - {partition: orders-0, isr: [1, 2, 3], replicas: {3: {leo: 20}}}
variants:
  restarts-only:
    set: {wipes: 0}
    expect:
      acked: 20
      state:
        - {partition: orders-0, isr: [1, 2]}
