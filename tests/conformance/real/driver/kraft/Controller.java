import java.nio.file.Paths;
import java.util.Optional;
import java.util.Properties;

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
      Object quorum = Reflection.field(Reflection.call(raft, "client"), "quorum");
      while (true) {
        Optional<?> committed = (Optional<?>) Reflection.call(quorum, "highWatermark");
        if (committed.isPresent())
          tail.reportUpTo((Long) Reflection.field(committed.get(), "offset"));
        Thread.sleep(POLL_INTERVAL_MS);
      }
    });
    server.run(() -> {});
  }
}
