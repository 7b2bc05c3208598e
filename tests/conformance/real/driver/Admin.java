import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/** Kafka's admin client. Its process also follows the metadata log, to save a JVM. */
final class Admin {
  private static AdminClient admin;

  public static void main(String[] args) throws Exception {
    var settings = Harness.settings(args[0]);
    Harness.background(new MetadataTail(Path.of(args[1]))::follow);
    Harness.emit("booted", Map.of());
    Harness.serve(words -> {
      if (admin == null)
        admin = AdminClient.create(settings);
      call(words.get(0), words.subList(2, words.size())).whenComplete((result, failure) -> {
        String error = failure == null ? "" : Errors.forException(failure).name();
        Harness.emit("reply", Map.of("id", words.get(1), "error", error));
      });
    });
  }

  static TopicPartition partition(String name) {
    int dash = name.lastIndexOf('-');
    return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1)));
  }

  private static KafkaFuture<?> call(String command, List<String> args) {
    return switch (command) {
      case "create-topic" -> admin.createTopics(List.of(topic(args))).all();
      case "delete-topic" -> admin.deleteTopics(args).all();
      case "elect" -> {
        var type = ElectionType.valueOf(args.get(1).toUpperCase(Locale.ROOT));
        yield admin.electLeaders(type, Set.of(partition(args.get(0)))).all();
      }
      case "delete-records" -> {
        var before = RecordsToDelete.beforeOffset(Long.parseLong(args.get(1)));
        yield admin.deleteRecords(Map.of(partition(args.get(0)), before)).all();
      }
      default -> throw new IllegalArgumentException(command);
    };
  }

  /** NAME, then "1,2,3" for each partition and "key=value" for each setting. */
  private static NewTopic topic(List<String> args) {
    var replicas = new HashMap<Integer, List<Integer>>();
    var config = new HashMap<String, String>();
    for (String word : args.subList(1, args.size())) {
      String[] setting = word.split("=", 2);
      if (setting.length == 2)
        config.put(setting[0], setting[1]);
      else
        replicas.put(replicas.size(), Arrays.stream(word.split(",")).map(Integer::valueOf).toList());
    }
    return new NewTopic(args.get(0), replicas).configs(config);
  }
}
