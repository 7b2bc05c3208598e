import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.tools.consumer.DefaultMessageFormatter;

/**
 * PrintRecords SERVER TOPIC prints partition 0 as the console consumer would, but with each record's leader
 * epoch, which that tool drops before it calls its formatter.
 */
final class PrintRecords {
  public static void main(String[] args) {
    var printed = new HashMap<String, String>();
    for (String field : List.of("timestamp", "offset", "epoch", "headers", "key"))
      printed.put("print." + field, "true");
    var formatter = new DefaultMessageFormatter();
    formatter.configure(printed);
    var partition = new TopicPartition(args[1], 0);
    Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "auto.offset.reset", "earliest");
    try (var consumer =
             new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end)
        consumer.poll(Duration.ofSeconds(1)).forEach(record -> formatter.writeTo(record, System.out));
    }
  }
}
