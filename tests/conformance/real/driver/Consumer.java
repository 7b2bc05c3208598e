import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Kafka's consumer, of assigned partitions. Commands: open ID PARTITION...; close ID. */
final class Consumer {
  private static final Duration POLL = Duration.ofMillis(250);

  private static volatile String closeRequest;

  public static void main(String[] args) throws Exception {
    var settings = Harness.settings(args[0]);
    Harness.emit("booted", Map.of());
    Harness.serve(words -> {
      if (words.get(0).equals("open"))
        Harness.background(() -> consume(settings, words));
      else
        closeRequest = words.get(1);
    });
  }

  private static void consume(Properties settings, List<String> words) {
    var partitions = new ArrayList<TopicPartition>();
    words.subList(2, words.size()).forEach(name -> partitions.add(Admin.partition(name)));
    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(partitions);
      Harness.emit("reply", Map.of("id", words.get(1)));
      Map<String, Long> reported = Map.of();
      while (closeRequest == null) {
        for (var record : consumer.poll(POLL)) {
          Harness.emit("read",
              Map.of("partition", record.topic() + "-" + record.partition(), "offset", record.offset(),
                  "value", String.valueOf(record.value())));
        }
        var positions = positions(consumer);
        if (!positions.equals(reported))
          Harness.emit("positions", positions);
        reported = positions;
      }
    }
    Harness.emit("reply", Map.of("id", closeRequest));
  }

  private static Map<String, Long> positions(KafkaConsumer<?, ?> consumer) {
    var positions = new HashMap<String, Long>();
    for (var partition : consumer.assignment()) {
      try {
        positions.put(partition.toString(), consumer.position(partition, Duration.ZERO));
      } catch (TimeoutException unknown) {
        // The position is being reset or validated.
      }
    }
    return positions;
  }
}
