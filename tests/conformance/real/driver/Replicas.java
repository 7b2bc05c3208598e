import java.util.Collection;
import java.util.HashMap;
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
    Map<String, Object> replicas = new HashMap<>();
    for (Map.Entry<?, ?> entry : hosted.entrySet()) {
      Object partition = entry.getValue();
      if (partition.getClass().getSimpleName().equals("Online"))
        partition = Reflection.call(partition, "partition");
      Map<String, Object> fields = Reflection.has(partition, "getLeaderEpoch") ? offsets(partition) : null;
      if (fields != null)
        replicas.put(entry.getKey().toString(), fields);
    }
    return replicas;
  }

  /** Null if the partition has no log here. */
  private static Map<String, Object> offsets(Object partition) throws Exception {
    // Before 2.4, a Replica stands between a partition and its log, and keeps the HW.
    boolean direct = Reflection.has(partition, "log");
    Object replica = direct ? partition : localReplica(partition);
    Object log = replica == null ? null : Reflection.content(Reflection.call(replica, "log"));
    if (log == null)
      return null;
    Object marks = direct ? log : replica;
    Map<String, Object> fields = new HashMap<>();
    try {
      fields.put("log_start", offset(log, "logStartOffset"));
      fields.put("hw", offset(marks, "highWatermark"));
      fields.put("lso",
          Reflection.has(marks, "lastStableOffset") ? offset(marks, "lastStableOffset") : fields.get("hw"));
      fields.put("leo", offset(log, "logEndOffset"));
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
    Object members = Reflection.call(partition, ids ? "inSyncReplicaIds" : "inSyncReplicas");
    if (members instanceof Collection)
      return new TreeSet<>((Collection<?>) members);
    Set<Object> isr = new TreeSet<>();
    for (scala.collection.Iterator<?> it = ((scala.collection.Set<?>) members).iterator(); it.hasNext();)
      isr.add(ids ? it.next() : Reflection.call(it.next(), "brokerId"));
    return isr;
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
