import java.util.Properties;

/** A Kafka server process, run as kafka.Kafka runs it. */
final class Server {
  private static final long WATCH_INTERVAL_MS = 20;

  interface Condition {
    boolean holds() throws Exception;
  }

  /** A KafkaRaftServer, or in ZooKeeper mode a KafkaServer. */
  final Object instance;

  Server(Properties settings) throws Exception {
    Object main = Reflection.singleton("kafka.Kafka");
    instance = Reflection.has(main, "buildServer", settings)
        ? Reflection.call(main, "buildServer", settings)
        : Reflection.field(Reflection.call(Reflection.singleton("kafka.server.KafkaServerStartable"),
                               "fromProps", settings),
              "server");
  }

  /** Returns once it has shut down. A server that cannot start exits. */
  void run(Harness.Task afterShutdown) throws Exception {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> orHalt(() -> {
      Reflection.call(instance, "shutdown");
      afterShutdown.run();
    })));
    orHalt(() -> Reflection.call(instance, "startup"));
    Reflection.call(instance, "awaitShutdown");
  }

  /** Reports the moment from which Kafka's timers, not the JVM's start-up, decide what happens when. */
  static void reportBoot(Condition booted) throws Exception {
    long before = System.currentTimeMillis();
    for (long now = before; !booted.holds(); now = System.currentTimeMillis()) {
      before = now;
      Thread.sleep(WATCH_INTERVAL_MS);
    }
    Harness.emit("booted", "wall_ms", before);
  }

  private static void orHalt(Harness.Task task) {
    try {
      task.run();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Harness.emit("failed", "cause", failure.toString());
      Runtime.getRuntime().halt(1);
    }
  }
}
