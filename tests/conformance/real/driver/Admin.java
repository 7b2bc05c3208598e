import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * The operator. Each command is its name, ID and a subject, then "1,2,3" for each list of replicas,
 * "key=value" for each setting, and any other word. The release decides which class Requests carries it out.
 */
final class Admin {
  static final class Command {
    final String name;
    final String subject;
    final List<List<Integer>> replicas = new ArrayList<>();
    final Map<String, String> settings = new LinkedHashMap<>();
    String word;

    Command(List<String> words) {
      name = words.get(0);
      subject = words.get(2);
      for (String item : words.subList(3, words.size())) {
        String[] setting = item.split("=", 2);
        if (setting.length == 2)
          settings.put(setting[0], setting[1]);
        else if (item.matches("\\d+(,\\d+)*"))
          replicas.add(numbers(item));
        else
          word = item;
      }
    }

    private static List<Integer> numbers(String list) {
      List<Integer> numbers = new ArrayList<>();
      for (String number : list.split(",")) numbers.add(Integer.valueOf(number));
      return numbers;
    }
  }

  private static Requests requests;

  public static void main(String[] args) throws Exception {
    Properties settings = Harness.settings(args[0]);
    Harness.emit("booted");
    Harness.serve(words -> {
      if (requests == null)
        requests = new Requests(settings);
      requests.send(new Command(words),
          failure -> Harness.emit("reply", "id", words.get(1), "error", Harness.errorName(failure)));
    });
  }
}
