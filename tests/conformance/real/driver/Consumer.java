import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Kafka's consumer, of assigned partitions. Commands: open ID PARTITION...; close ID. */
final class Consumer {
  private static final Duration POLL = Duration.ofMillis(250);

  private static volatile String closeRequest;

  public static void main(String[] args) throws Exception {
    Properties settings = Harness.settings(args[0]);
    Harness.emit("booted");
    Harness.serve(words -> {
      if (words.get(0).equals("open"))
        Harness.background(() -> consume(settings, words));
      else
        closeRequest = words.get(1);
    });
  }

  private static void consume(Properties settings, List<String> words) throws Exception {
    List<TopicPartition> partitions = new ArrayList<>();
    words.subList(2, words.size()).forEach(name -> partitions.add(Harness.partition(name)));
    settings.putIfAbsent("enable.auto.commit", "false");
    try (KafkaConsumer<String, String> consumer =
             new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(partitions);
      avoidNamelessGroup(consumer, settings.getProperty("auto.offset.reset", "latest"));
      Harness.emit("reply", "id", words.get(1));
      Map<String, Object> reported = Collections.emptyMap();
      while (closeRequest == null) {
        Object wait = Reflection.has(consumer, "poll", POLL) ? POLL : POLL.toMillis();
        for (ConsumerRecord<?, ?> record : (ConsumerRecords<?, ?>) Reflection.call(consumer, "poll", wait)) {
          Harness.emit("read", "partition", record.topic() + "-" + record.partition(), "offset",
              record.offset(), "value", String.valueOf(record.value()));
        }
        Map<String, Object> positions = positions(consumer);
        if (!positions.equals(reported))
          Harness.emit("positions", positions);
        reported = positions;
      }
    }
    Harness.emit("reply", "id", closeRequest);
  }

  /** Before 2.2, a consumer with no group and no position asks the group "" for its committed offsets. */
  private static void avoidNamelessGroup(KafkaConsumer<?, ?> consumer, String reset) throws Exception {
    ConfigDef definition = (ConfigDef) Reflection.field(ConsumerConfig.class, "CONFIG");
    if (definition.configKeys().get("group.id").defaultValue == null)
      return;
    if (reset.equals("earliest"))
      consumer.seekToBeginning(consumer.assignment());
    else if (reset.equals("latest"))
      consumer.seekToEnd(consumer.assignment());
  }

  private static Map<String, Object> positions(KafkaConsumer<?, ?> consumer) throws Exception {
    Map<String, Object> positions = new HashMap<>();
    for (TopicPartition partition : consumer.assignment()) {
      try {
        boolean canGiveUp = Reflection.has(consumer, "position", partition, Duration.ZERO);
        positions.put(partition.toString(),
            canGiveUp ? Reflection.call(consumer, "position", partition, Duration.ZERO)
                      : consumer.position(partition));
      } catch (TimeoutException unknown) {
        // The position is being reset or validated.
      }
    }
    return positions;
  }
}
