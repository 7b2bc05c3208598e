about: Steady load with rolls, retention, every codec and most faults at once loses nothing under acks=all.
params: {codec: none}
cluster:
  brokers: 4
  config: {log.retention.check.interval.ms: 5000, log.initial.task.delay.ms: 1000, num.replica.fetchers: 2}
topics:
  orders:
    partitions: 5
    replication-factor: 3
    config: {min.insync.replicas: 2, internal.segment.bytes: 4096, retention.bytes: 16384}
producers:
  shop: {topic: orders, rate: 20/s, keys: 50, config: {compression.type: $codec, batch.size: 2048}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - wait: 5s
  - power-loss: 1
  - wait: 12s
  - start: 1
  - wait: 10s
  - pause: 2
  - drop: {api: Fetch, kind: response, count: 3}
  - wait: 12s
  - resume: 2
  - kill: controller
  - cut: {a: 3, b: 4, one-way: true}
  - wait: 5s
  - start: controller-1
  - heal: all
  - stop: 4
  - wait: 5s
expect: {acked: ">=900", duplicated: 0, reordered: 0}
variants:
  lz4: {set: {codec: lz4}}
  zstd: {set: {codec: zstd}}
