import java.util.HashMap;
import java.util.Map;
import kafka.cluster.Partition;
import kafka.server.BrokerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.BrokerState;
import org.apache.kafka.storage.internals.log.UnifiedLog;

/** Runs a broker or controller as kafka.Kafka does, and reports the offsets of its replicas. */
final class Server {
  private static final long SAMPLE_INTERVAL_MS = 100;

  private final BrokerServer broker;
  private Map<String, Object> reported = Map.of();

  private Server(BrokerServer broker) {
    this.broker = broker;
  }

  public static void main(String[] args) throws Exception {
    var server = new KafkaRaftServer(KafkaConfig.fromProps(Harness.settings(args[0]), false), Time.SYSTEM);
    Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
    var field = KafkaRaftServer.class.getDeclaredField("broker");
    field.setAccessible(true);
    var broker = (scala.Option<?>) field.get(server);
    if (broker.isDefined())
      new Server((BrokerServer) broker.get()).watch();
    try {
      server.startup();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    if (broker.isEmpty())
      Harness.emit("booted", Map.of());
    server.awaitShutdown();
  }

  private void watch() {
    Harness.background(() -> {
      // From here on Kafka's timers, not the JVM's start-up, decide what happens when.
      Harness.emit("booted", Map.of("wall_ms", awaitLifecycle()));
      while (true) {
        sample();
        Thread.sleep(SAMPLE_INTERVAL_MS);
      }
    });
    Harness.background(() -> Harness.serve(words -> {
      sample();
      Harness.emit("reply", Map.of("id", words.get(1)));
    }));
  }

  /** Returns the last moment at which the broker had not yet begun to register. */
  private long awaitLifecycle() throws InterruptedException {
    long before = System.currentTimeMillis();
    while (true) {
      long now = System.currentTimeMillis();
      if (broker.lifecycleManager() != null && broker.brokerState() != BrokerState.NOT_RUNNING)
        return before;
      before = now;
      Thread.sleep(SAMPLE_INTERVAL_MS / 5);
    }
  }

  private synchronized void sample() {
    var manager = broker.replicaManager();
    if (manager == null)
      return;
    var replicas = new HashMap<String, Object>();
    for (var name : manager.allPartitions().keySet()) {
      var partition = manager.onlinePartition(name);
      if (partition.isEmpty())
        continue;
      var log = partition.get().log();
      if (log.isDefined())
        replicas.put(name.toString(), describe(partition.get(), log.get()));
    }
    if (!replicas.equals(reported))
      Harness.emit("replicas", replicas);
    reported = replicas;
  }

  private static Map<String, Object> describe(Partition partition, UnifiedLog log) {
    var fields = new HashMap<String, Object>();
    fields.put("log_start", log.logStartOffset());
    fields.put("lso", log.lastStableOffset());
    fields.put("hw", log.highWatermark());
    fields.put("leo", log.logEndOffset());
    fields.put("leader_epoch", partition.getLeaderEpoch());
    try {
      if (partition.isLeader())
        fields.put("lw", partition.lowWatermarkIfLeader());
    } catch (NotLeaderOrFollowerException resigned) {
      // It lost the leadership between the two calls, so it has no low watermark.
    }
    return fields;
  }
}
