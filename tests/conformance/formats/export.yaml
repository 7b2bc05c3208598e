about: Leaves logs with several segments, every codec, two leader epochs and a truncation.
topics:
  orders:
    replicas: [[1, 2, 3]]
    config: {segment.ms: 5000, index.interval.bytes: 200, retention.ms: -1}
producers:
  plain: {topic: orders, keys: 3}
  gzip: {topic: orders, config: {compression.type: gzip}}
  snappy: {topic: orders, config: {compression.type: snappy, batch.size: 200000}}
  lz4: {topic: orders, config: {compression.type: lz4, batch.size: 200000}}
  zstd: {topic: orders, config: {compression.type: zstd}}
  doomed: {topic: orders, config: {acks: 1}}
steps:
  - repeat: &load
      times: 2
      do:
        - produce: {by: plain, count: 5, headers: {origin: ksim}}
        - produce: {by: plain, count: 1, value: null}
        - produce: {by: gzip, count: 20, burst: true}
        - produce: {by: zstd, count: 20, burst: true}
        - wait: 6s
        # Enough for several of these codecs' blocks in one batch.
        - produce: {by: snappy, count: 700, burst: true}
        - produce: {by: lz4, count: 700, burst: true}
        - produce: {by: plain, count: 3}
  - cut: {a: 1, b: [2, 3, controllers]}
  - produce: {by: doomed, count: 6}
  - until: {partition: orders-0, leader: 2}
  - heal: all
  - until: {partition: orders-0, isr: [1, 2, 3]}
  - repeat: *load
expect: {lost: 6}
