import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.TopicPartition;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** Before 2.4, an operator's tools ask the controller by writing to ZooKeeper. This writes what they do. */
final class Requests {
  private static final int SESSION_TIMEOUT_MS = 30000;

  private final String ensemble;

  Requests(Properties settings) {
    ensemble = settings.getProperty("zookeeper.connect");
  }

  void send(Admin.Command command, java.util.function.Consumer<Throwable> done) throws Exception {
    ZooKeeper session = new ZooKeeper(ensemble, SESSION_TIMEOUT_MS, event -> {});
    try {
      write(session, command);
      done.accept(null);
    } catch (KeeperException failure) {
      failure.printStackTrace();
      done.accept(failure);
    } finally {
      session.close();
    }
  }

  private static void write(ZooKeeper session, Admin.Command command) throws Exception {
    switch (command.name) {
      case "create-topic":
        Map<Integer, Object> partitions = new HashMap<>();
        command.replicas.forEach(list -> partitions.put(partitions.size(), list));
        create(session, "/config/topics/" + command.subject, "config", command.settings);
        create(session, "/brokers/topics/" + command.subject, "partitions", partitions);
        break;
      case "delete-topic":
        create(session, "/admin/delete_topics/" + command.subject, "topic", command.subject);
        break;
      case "elect":
        create(session, "/admin/preferred_replica_election", "partitions",
            Collections.singleton(partition(command)));
        break;
      case "reassign":
        Map<String, Object> move = partition(command);
        move.put("replicas", command.replicas.get(0));
        create(session, "/admin/reassign_partitions", "partitions", Collections.singleton(move));
        break;
      default: throw new IllegalArgumentException(command.name);
    }
  }

  private static Map<String, Object> partition(Admin.Command command) {
    TopicPartition partition = Harness.partition(command.subject);
    return Harness.fields("topic", partition.topic(), "partition", partition.partition());
  }

  private static void create(ZooKeeper session, String path, String field, Object value) throws Exception {
    byte[] data = Harness.json(Harness.fields("version", 1, field, value)).getBytes(StandardCharsets.UTF_8);
    session.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
  }
}
