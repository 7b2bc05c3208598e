import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** From 2.4, Kafka's admin client can do everything. */
final class Requests {
  private final AdminClient admin;

  Requests(Properties settings) {
    admin = AdminClient.create(settings);
  }

  void send(Admin.Command command, java.util.function.Consumer<Throwable> done) {
    call(command).whenComplete((result, failure) -> done.accept(failure));
  }

  private KafkaFuture<?> call(Admin.Command command) {
    switch (command.name) {
      case "create-topic": return admin.createTopics(Collections.singleton(topic(command))).all();
      case "delete-topic": return admin.deleteTopics(Collections.singleton(command.subject)).all();
      case "add-partitions":
        int total = Integer.parseInt(command.settings.get("total"));
        return admin
            .createPartitions(
                Collections.singletonMap(command.subject, NewPartitions.increaseTo(total, command.replicas)))
            .all();
      case "alter-config": return admin.incrementalAlterConfigs(changes(command)).all();
      default: return call(command, Harness.partition(command.subject));
    }
  }

  private KafkaFuture<?> call(Admin.Command command, TopicPartition partition) {
    switch (command.name) {
      case "elect":
        ElectionType type = ElectionType.valueOf(command.word.toUpperCase(Locale.ROOT));
        return admin.electLeaders(type, Collections.singleton(partition)).all();
      case "delete-records":
        RecordsToDelete before = RecordsToDelete.beforeOffset(Long.parseLong(command.settings.get("before")));
        return admin.deleteRecords(Collections.singletonMap(partition, before)).all();
      case "reassign":
        Optional<NewPartitionReassignment> target =
            command.replicas.stream().findFirst().map(NewPartitionReassignment::new);
        return admin.alterPartitionReassignments(Collections.singletonMap(partition, target)).all();
      default: throw new IllegalArgumentException(command.name);
    }
  }

  private static NewTopic topic(Admin.Command command) {
    Map<Integer, List<Integer>> replicas = new HashMap<>();
    command.replicas.forEach(list -> replicas.put(replicas.size(), list));
    return new NewTopic(command.subject, replicas).configs(command.settings);
  }

  /** The word is "topic" or "broker". An empty value removes the setting. */
  private static Map<ConfigResource, Collection<AlterConfigOp>> changes(Admin.Command command) {
    List<AlterConfigOp> changes = new ArrayList<>();
    command.settings.forEach(
        (key, value)
            -> changes.add(new AlterConfigOp(new ConfigEntry(key, value),
                value.isEmpty() ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET)));
    ConfigResource.Type type = ConfigResource.Type.valueOf(command.word.toUpperCase(Locale.ROOT));
    return Collections.singletonMap(new ConfigResource(type, command.subject), changes);
  }
}
