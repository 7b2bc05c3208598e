import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Prints the default of every setting, internal ones included, as Kafka's ConfigDefs hold it. */
final class Defaults {
  public static void main(String[] args) throws Exception {
    Optional<Class<?>> topic = Reflection.type("org.apache.kafka.storage.internals.log.LogConfig");
    Optional<Class<?>> admin = Reflection.type("org.apache.kafka.clients.admin.AdminClientConfig");
    Map<String, Object> scopes = new TreeMap<>();
    scopes.put("broker", ofScala("kafka.server.KafkaConfig"));
    scopes.put("topic", topic.isPresent() ? ofJava(topic.get()) : ofScala("kafka.log.LogConfig"));
    scopes.put("producer", ofJava(ProducerConfig.class));
    scopes.put("consumer", ofJava(ConsumerConfig.class));
    scopes.put("admin", admin.isPresent() ? ofJava(admin.get()) : Harness.fields());
    Harness.emit("defaults", scopes);
  }

  private static Map<String, String> ofJava(Class<?> owner) throws Exception {
    return defaults((ConfigDef) Reflection.field(owner, "CONFIG"));
  }

  private static Map<String, String> ofScala(String owner) throws Exception {
    return defaults((ConfigDef) Reflection.field(Reflection.singleton(owner), "configDef"));
  }

  private static Map<String, String> defaults(ConfigDef definition) {
    Map<String, String> defaults = new TreeMap<>();
    for (ConfigDef.ConfigKey key : definition.configKeys().values())
      defaults.put(key.name, key.hasDefault() ? ConfigDef.convertToString(key.defaultValue, key.type) : null);
    return defaults;
  }
}
