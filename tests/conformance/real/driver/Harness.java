import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

/**
 * The pipe to the Python harness: commands are lines of URL-encoded words, events lines of JSON.
 * The whole driver keeps to Java 8, which the oldest releases need.
 */
final class Harness {
  interface Handler {
    void handle(List<String> words) throws Exception;
  }

  interface Task {
    void run() throws Exception;
  }

  /** Text that is JSON already. */
  static final class Json {
    final String text;

    Json(String text) {
      this.text = text;
    }
  }

  private Harness() {}

  static Properties settings(String file) throws IOException {
    return Utils.loadProps(file);
  }

  static void serve(Handler handler) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null;) {
      List<String> words = new ArrayList<>();
      for (String word : line.split(" ", -1)) words.add(URLDecoder.decode(word, "UTF-8"));
      handler.handle(words);
    }
  }

  static TopicPartition partition(String name) {
    int dash = name.lastIndexOf('-');
    return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1)));
  }

  /** By today's name: error 6 was NOT_LEADER_FOR_PARTITION before 2.6. */
  static String errorName(String name) {
    return name.replace("NOT_LEADER_FOR_PARTITION", "NOT_LEADER_OR_FOLLOWER");
  }

  static String errorName(Throwable failure) {
    return failure == null ? "" : errorName(Errors.forException(failure).name());
  }

  /** Runs a task beside the main thread. Its failure ends the process, so that it is noticed. */
  static void background(Task task) {
    Thread thread = new Thread(() -> {
      try {
        task.run();
      } catch (Throwable failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(70);
      }
    });
    thread.setDaemon(true);
    thread.start();
  }

  /** Names and values take turns. */
  static Map<String, Object> fields(Object... namesAndValues) {
    Map<String, Object> fields = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2)
      fields.put((String) namesAndValues[i], namesAndValues[i + 1]);
    return fields;
  }

  static void emit(String event, Object... namesAndValues) {
    emit(event, fields(namesAndValues));
  }

  static void emit(String event, Map<String, ?> fields) {
    System.out.println(json(Arrays.asList(event, fields)));
  }

  static String json(Object value) {
    if (value instanceof Json)
      return ((Json) value).text;
    if (value instanceof String)
      return quote((String) value);
    if (value instanceof Collection) {
      return ((Collection<?>) value).stream().map(Harness::json).collect(Collectors.joining(",", "[", "]"));
    }
    if (value instanceof Map) {
      Map<?, ?> fields = (Map<?, ?>) value;
      return fields.entrySet()
          .stream()
          .map(field -> quote(field.getKey().toString()) + ":" + json(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    return String.valueOf(value);
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      quoted.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
    }
    return quoted.append('"').toString();
  }
}
