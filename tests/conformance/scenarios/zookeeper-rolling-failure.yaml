about: Each ZooKeeper server dies in turn, its leader among them. No session expires, and a broker's death is still noticed.
kafka: "3.9"
cluster: {coordinator: zookeeper, controllers: 3}
topics:
  orders: {replicas: [[2, 3, 1]]}
producers:
  shop: {topic: orders, config: {acks: all}}
steps:
  - produce: {by: shop, count: 3}
  - kill: controller-1
  - wait: 5s
  - start: controller-1
  - wait: 5s
  - kill: controller-2
  - wait: 5s
  - start: controller-2
  - wait: 5s
  - kill: controller-3
  - wait: 8s
  - kill: 2
  - until: {partition: orders-0, leader: 3}
  - wait: 2s
  - produce: {by: shop, count: 3}
expect: {acked: 6}
