import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** PrintRecords SERVER TOPIC prints all of partition 0. Kafka's console consumer would drop the epochs. */
final class PrintRecords {
  public static void main(String[] args) {
    var partition = new TopicPartition(args[1], 0);
    Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "auto.offset.reset", "earliest");
    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end)
        consumer.poll(Duration.ofSeconds(1)).forEach(PrintRecords::print);
    }
  }

  private static void print(ConsumerRecord<String, String> record) {
    var headers = new StringJoiner(",").setEmptyValue("NO_HEADERS");
    record.headers().forEach(header -> headers.add(header.key() + ":" + new String(header.value())));
    System.out.printf("%s:%d\tOffset:%d\tEpoch:%d\t%s\t%s\t%s%n", record.timestampType(), record.timestamp(),
        record.offset(), record.leaderEpoch().orElse(-1), headers, record.key(), record.value());
  }
}
