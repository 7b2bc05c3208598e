import java.io.IOException;
import java.net.Socket;

/** Runs a server of the ZooKeeper version that the Kafka release depends on. */
final class EnsembleMember {
  public static void main(String[] args) throws Exception {
    int port = Integer.parseInt(Harness.settings(args[0]).getProperty("clientPort"));
    Harness.background(() -> Server.reportBoot(() -> listens(port)));
    Reflection.call(
        Class.forName("org.apache.zookeeper.server.quorum.QuorumPeerMain"), "main", (Object) args);
  }

  private static boolean listens(int port) {
    try (Socket probe = new Socket("localhost", port)) {
      return probe.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }
}
