import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.errors.ApiException;

/** Reads the offsets of a broker's replicas from its ReplicaManager. */
final class Replicas {
  private Replicas() {}

  /** Partition name -> fields. */
  static Map<String, Object> describe(Object manager) throws Exception {
    Object all = Reflection.field(manager, "allPartitions");
    Map<?, ?> hosted = (Map<?, ?>) (all instanceof Map ? all : Reflection.field(all, "pool"));
    Map<String, Object> replicas = unassignedLogs(manager);
    for (Map.Entry<?, ?> entry : hosted.entrySet()) {
      Object partition = entry.getValue();
      if (partition.getClass().getSimpleName().equals("Online"))
        partition = Reflection.call(partition, "partition");
      Map<String, Object> fields = Reflection.has(partition, "getLeaderEpoch") ? state(partition) : null;
      if (fields != null)
        replicas.put(entry.getKey().toString(), fields);
    }
    return replicas;
  }

  /** Between its recovery and its first role, a log belongs to no Partition. */
  private static Map<String, Object> unassignedLogs(Object manager) throws Exception {
    Map<String, Object> replicas = new HashMap<>();
    for (Object log : items(Reflection.call(Reflection.call(manager, "logManager"), "allLogs"))) {
      if (Reflection.has(log, "highWatermark"))
        replicas.put(Reflection.call(log, "topicPartition").toString(), offsets(log, log));
    }
    return replicas;
  }

  /** Null if the partition has no log here. */
  private static Map<String, Object> state(Object partition) throws Exception {
    // Before 2.4, a Replica stands between a partition and its log, and keeps the HW.
    boolean direct = Reflection.has(partition, "log");
    Object replica = direct ? partition : localReplica(partition);
    Object log = replica == null ? null : Reflection.content(Reflection.call(replica, "log"));
    if (log == null)
      return null;
    Map<String, Object> fields;
    try {
      fields = offsets(log, direct ? log : replica);
    } catch (NullPointerException noSegment) {
      return null; // an old release's log, in the middle of a full truncation or a deletion
    }
    fields.put("leader_epoch", Reflection.call(partition, "getLeaderEpoch"));
    Object leader = Reflection.content(Reflection.call(partition, "leaderReplicaIdOpt"));
    fields.put("leader", leader);
    boolean leads = Reflection.field(partition, "localBrokerId").equals(leader);
    try {
      if (leads) {
        fields.put("isr", isr(partition));
        fields.put("lw",
            Reflection.has(partition, "lowWatermarkIfLeader") ? offset(partition, "lowWatermarkIfLeader")
                                                              : fields.get("log_start"));
      }
    } catch (ApiException resigned) {
      // It lost the leadership between the two calls, so it has no low watermark.
    }
    return fields;
  }

  /** As the leader knows it to be committed. A follower keeps none. */
  private static Set<Object> isr(Object partition) throws Exception {
    boolean ids = Reflection.has(partition, "inSyncReplicaIds");
    Set<Object> isr = new TreeSet<>();
    for (Object member : items(Reflection.call(partition, ids ? "inSyncReplicaIds" : "inSyncReplicas")))
      isr.add(ids ? member : Reflection.call(member, "brokerId"));
    return isr;
  }

  private static Map<String, Object> offsets(Object log, Object marks) throws Exception {
    Object hw = offset(marks, "highWatermark");
    Object lso = Reflection.has(marks, "lastStableOffset") ? offset(marks, "lastStableOffset") : hw;
    return Harness.fields(
        "log_start", offset(log, "logStartOffset"), "hw", hw, "lso", lso, "leo", offset(log, "logEndOffset"));
  }

  /** Of a Java or a Scala collection. */
  private static Iterable<?> items(Object collection) {
    if (collection instanceof Iterable)
      return (Iterable<?>) collection;
    List<Object> items = new ArrayList<>();
    for (scala.collection.Iterator<?> it = ((scala.collection.Iterable<?>) collection).iterator();
        it.hasNext();)
      items.add(it.next());
    return items;
  }

  private static Object localReplica(Object partition) throws Exception {
    return Reflection.content(
        Reflection.call(partition, "getReplica", Reflection.field(partition, "localBrokerId")));
  }

  private static Object offset(Object owner, String name) throws Exception {
    Object offset = Reflection.call(owner, name);
    return offset instanceof Number ? offset : Reflection.call(offset, "messageOffset");
  }
}
