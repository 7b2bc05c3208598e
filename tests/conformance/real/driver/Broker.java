import java.util.Collections;
import java.util.Map;

/** Runs a broker, and reports the offsets of its replicas. Command: sample ID. */
final class Broker {
  private static final long SAMPLE_INTERVAL_MS = 100;

  private final boolean kraft;
  private final Object broker;
  private Map<String, Object> reported = Collections.emptyMap();

  private Broker(Object server) throws Exception {
    kraft = server.getClass().getSimpleName().equals("KafkaRaftServer");
    broker = kraft ? Reflection.content(Reflection.field(server, "broker")) : server;
  }

  public static void main(String[] args) throws Exception {
    Server server = new Server(Harness.settings(args[0]));
    Broker broker = new Broker(server.instance);
    broker.watch();
    server.run(broker::sample);
  }

  private void watch() {
    Harness.background(() -> {
      Server.reportBoot(this::beginsToRegister);
      while (true) {
        sample();
        Thread.sleep(SAMPLE_INTERVAL_MS);
      }
    });
    Harness.background(() -> Harness.serve(words -> {
      sample();
      Harness.emit("reply", "id", words.get(1));
    }));
  }

  private boolean beginsToRegister() throws Exception {
    if (kraft) {
      return Reflection.call(broker, "lifecycleManager") != null
          && !Reflection.call(broker, "brokerState").toString().equals("NOT_RUNNING");
    }
    // In ZooKeeper mode, the last part that start-up builds before it registers.
    boolean registersLast = Reflection.has(broker, "kafkaHealthcheck");
    return Reflection.call(broker, registersLast ? "kafkaHealthcheck" : "replicaManager") != null;
  }

  private synchronized void sample() throws Exception {
    Object manager = Reflection.call(broker, "replicaManager");
    if (manager == null)
      return;
    Map<String, Object> replicas = Replicas.describe(manager);
    if (!replicas.equals(reported))
      Harness.emit("replicas", replicas);
    reported = replicas;
  }
}
