name: rolling-upgrade
about: After an upgrade from 3.6 to 3.7, acks=1 writes stay invisible while the ISR is below its minimum (KIP-966).
kafka: "3.6"
params: {target: "3.7", read: 5}
topics:
  orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders, config: {acks: 1}}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:
  - say: On 3.6, min.insync.replicas concerns only acks=all. With a broker down, the consumer still gets every record.
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 5}
  - until: {consumer: audit, read: 5}
  - start: 2
  - until: {partition: orders-0, isr: [1, 2]}
  - rolling-restart: {node: [controllers, brokers], kafka: $target}
  - say: The same broker goes down again. From 3.7, the high watermark waits for a full minimum.
  - stop: 2
  - until: {partition: orders-0, isr: [1]}
  - produce: {by: shop, count: 5}
  - wait: 30s
  - check: {consumer: audit, read: $read}
expect:
  acked: 10
  state:
    - {consumer: audit, read: 10}
variants:
  same-release:
    set: {target: "3.6", read: 10}
