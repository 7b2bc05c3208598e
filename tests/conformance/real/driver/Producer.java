import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's producer. Commands: open ID; send ID TOPIC PARTITION|"" VALUE [KEY]; close ID. */
final class Producer {
  private static final Pattern RETRY =
      Pattern.compile("on topic-partition (\\S+), retrying .*Error: ([A-Z_]+)");

  private static KafkaProducer<String, String> producer;

  public static void main(String[] args) throws Exception {
    reportRetries();
    var settings = Harness.settings(args[0]);
    Harness.emit("booted", Map.of());
    Harness.serve(words -> {
      switch (words.get(0)) {
        case "send" -> {
          send(words);
          return;
        }
        case "open" ->
          producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        case "close" -> producer.close();
        default -> throw new IllegalArgumentException(words.get(0));
      }
      Harness.emit("reply", Map.of("id", words.get(1)));
    });
  }

  private static void send(List<String> words) {
    String id = words.get(1);
    Integer partition = words.get(3).isEmpty() ? null : Integer.valueOf(words.get(3));
    String key = words.size() > 5 ? words.get(5) : null;
    long sentBefore = transmissions();
    producer.send(new ProducerRecord<>(words.get(2), partition, key, words.get(4)),
        (stored, failure)
            -> Harness.emit("reply",
                Map.of("id", id, "partition", stored.topic() + "-" + stored.partition(), "offset",
                    stored.offset(), "error", failure == null ? "" : Errors.forException(failure).name(),
                    "transmissions", transmissions() - sentBefore)));
  }

  private static long transmissions() {
    for (var metric : producer.metrics().entrySet()) {
      var name = metric.getKey();
      if (name.name().equals("record-send-total") && name.group().equals("producer-metrics")) {
        return ((Number) metric.getValue().metricValue()).longValue();
      }
    }
    throw new IllegalStateException("the producer has no record-send-total metric");
  }

  /** The producer tells only its log why an attempt failed. */
  private static void reportRetries() {
    System.setErr(new PrintStream(System.err, true) {
      @Override
      public void println(String line) {
        super.println(line);
        var retry = RETRY.matcher(line);
        if (retry.find())
          Harness.emit("retry", Map.of("partition", retry.group(1), "error", retry.group(2)));
      }
    });
  }
}
