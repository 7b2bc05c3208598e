import java.nio.file.Paths;
import java.util.OptionalLong;
import java.util.Properties;
import org.apache.kafka.raft.RaftClient;

/** Runs a KRaft voter, and reports what it knows to be committed. */
final class Controller {
  private static final long POLL_INTERVAL_MS = 25;

  public static void main(String[] args) throws Exception {
    Properties settings = Harness.settings(args[0]);
    Server server = new Server(settings);
    Object controller = Reflection.content(Reflection.field(server.instance, "controller"));
    MetadataTail tail = new MetadataTail(
        Paths.get(settings.getProperty("log.dirs"), "__cluster_metadata-0", "00000000000000000000.log"));
    Harness.background(() -> {
      Server.reportBoot(() -> Reflection.call(controller, "controller") != null);
      Object raft = Reflection.call(controller, "raftManager");
      RaftClient<?> client = (RaftClient<?>) Reflection.call(raft, "client");
      while (true) {
        OptionalLong committed = client.highWatermark();
        if (committed.isPresent())
          tail.reportUpTo(committed.getAsLong());
        Thread.sleep(POLL_INTERVAL_MS);
      }
    });
    server.run(() -> {});
  }
}
