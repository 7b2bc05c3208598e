import java.util.Map;
import java.util.TreeMap;
import kafka.server.KafkaConfig;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Prints the default of every setting, internal ones included, as Kafka's ConfigDefs hold it. */
final class Defaults {
  public static void main(String[] args) {
    Harness.emit("defaults",
        Map.of("broker", defaults(KafkaConfig.configDef().configKeys()), "topic",
            defaults(LogConfig.configKeys()), "producer", defaults(ProducerConfig.configDef().configKeys()),
            "consumer", defaults(ConsumerConfig.configDef().configKeys()), "admin",
            defaults(AdminClientConfig.configDef().configKeys())));
  }

  private static Map<String, String> defaults(Map<String, ConfigDef.ConfigKey> keys) {
    var defaults = new TreeMap<String, String>();
    keys.forEach((name, key)
                     -> defaults.put(name,
                         key.hasDefault() ? ConfigDef.convertToString(key.defaultValue, key.type) : null));
    return defaults;
  }
}
