import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's producer. Commands: open ID; send ID TOPIC PARTITION|"" VALUE [KEY]; close ID. */
final class Producer {
  private static final Pattern RETRY =
      Pattern.compile("on topic-partition (\\S+), retrying .*Error: ([A-Z_]+)");
  private static final Pattern EXPIRED_UNSENT = Pattern.compile("Expiring |Failed to update metadata");

  private static final AtomicLong retries = new AtomicLong();
  private static KafkaProducer<String, String> producer;

  public static void main(String[] args) throws Exception {
    reportRetries();
    Properties settings = Harness.settings(args[0]);
    Harness.emit("booted");
    Harness.serve(words -> {
      if (words.get(0).equals("send")) {
        send(words);
        return;
      }
      if (words.get(0).equals("open"))
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
      else
        producer.close();
      Harness.emit("reply", "id", words.get(1));
    });
  }

  private static void send(List<String> words) {
    Integer partition = words.get(3).isEmpty() ? null : Integer.valueOf(words.get(3));
    String key = words.size() > 5 ? words.get(5) : null;
    long sentBefore = transmissions(false);
    producer.send(new ProducerRecord<>(words.get(2), partition, key, words.get(4)), (stored, failure) -> {
      boolean unsent = failure != null && EXPIRED_UNSENT.matcher(String.valueOf(failure.getMessage())).find();
      reply(words.get(1), stored, failure, transmissions(!unsent) - sentBefore);
    });
  }

  /** Old releases say nothing of where a failed record was going. */
  private static void reply(String id, RecordMetadata stored, Exception failure, long transmissions) {
    Map<String, Object> fields = Harness.fields("id", id, "error", Harness.errorName(failure));
    fields.put("partition", stored == null ? null : stored.topic() + "-" + stored.partition());
    fields.put("offset", stored == null ? -1 : stored.offset());
    fields.put("transmissions", transmissions);
    Harness.emit("reply", fields);
  }

  /** Before 1.0 the producer keeps no total, but it also never expires a record that is in flight. */
  private static long transmissions(boolean oneEnds) {
    for (Map.Entry<MetricName, ? extends Metric> metric : producer.metrics().entrySet()) {
      MetricName name = metric.getKey();
      if (name.name().equals("record-send-total") && name.group().equals("producer-metrics")) {
        try {
          return ((Number) Reflection.call(metric.getValue(), "metricValue")).longValue();
        } catch (Exception failure) {
          throw new IllegalStateException(failure);
        }
      }
    }
    return retries.get() + (oneEnds ? 1 : 0);
  }

  /** The producer tells only its log why an attempt failed. */
  private static void reportRetries() {
    System.setErr(new PrintStream(System.err, true) {
      @Override
      public void println(String line) {
        super.println(line);
        Matcher retry = RETRY.matcher(line);
        if (retry.find()) {
          retries.incrementAndGet();
          Harness.emit("retry", "partition", retry.group(1), "error", Harness.errorName(retry.group(2)));
        }
      }
    });
  }
}
