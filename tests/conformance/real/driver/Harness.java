import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.Utils;

/** The pipe to the Python harness: commands are lines of URL-encoded words, events lines of JSON. */
final class Harness {
  interface Handler {
    void handle(List<String> words) throws Exception;
  }

  interface Task {
    void run() throws Exception;
  }

  /** Text that is JSON already. */
  record Json(String text) {}

  private Harness() {}

  static Properties settings(String file) throws IOException {
    return Utils.loadProps(file);
  }

  static void serve(Handler handler) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null;) {
      handler.handle(Arrays.stream(line.split(" ", -1))
              .map(word -> URLDecoder.decode(word, StandardCharsets.UTF_8))
              .toList());
    }
  }

  /** Runs a task beside the main thread. Its failure ends the process, so that it is noticed. */
  static void background(Task task) {
    var thread = new Thread(() -> {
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

  static void emit(String event, Map<String, ?> fields) {
    System.out.println(json(List.of(event, fields)));
  }

  private static String json(Object value) {
    if (value instanceof Json raw)
      return raw.text();
    if (value instanceof String text)
      return quote(text);
    if (value instanceof Collection<?> items) {
      return items.stream().map(Harness::json).collect(Collectors.joining(",", "[", "]"));
    }
    if (value instanceof Map<?, ?> fields) {
      return fields.entrySet()
          .stream()
          .map(field -> quote(field.getKey().toString()) + ":" + json(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    return String.valueOf(value);
  }

  private static String quote(String text) {
    var quoted = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      quoted.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
    }
    return quoted.append('"').toString();
  }
}
