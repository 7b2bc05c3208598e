import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.metadata.MetadataJsonConverters;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.metadata.MetadataRecordSerde;
import org.apache.kafka.server.common.ApiMessageAndVersion;

/** Reports each batch in the first segment of a voter's metadata log. */
final class MetadataTail {
  private static final Class<?> RECORDS = Reflection
                                              .type("org.apache.kafka.common.record.internal.MemoryRecords",
                                                  "org.apache.kafka.common.record.MemoryRecords")
                                              .get();
  private static final int LEADER_ID_POSITION = 2; // in a LeaderChangeMessage, after its version

  private final Path segment;
  private long position;
  private long nextOffset;

  MetadataTail(Path segment) {
    this.segment = segment;
  }

  void reportUpTo(long endOffset) throws Exception {
    if (nextOffset >= endOffset)
      return;
    try (FileChannel file = FileChannel.open(segment)) {
      ByteBuffer bytes = ByteBuffer.allocate((int) (file.size() - position));
      file.read(bytes, position);
      bytes.flip();
      for (Object batch :
          (Iterable<?>) Reflection.call(Reflection.call(RECORDS, "readableRecords", bytes), "batches")) {
        long lastOffset = (Long) Reflection.call(batch, "lastOffset");
        if (lastOffset >= endOffset)
          return;
        report(batch, lastOffset);
        position += (Integer) Reflection.call(batch, "sizeInBytes");
        nextOffset = lastOffset + 1;
      }
    }
  }

  private static void report(Object batch, long offset) throws Exception {
    List<Object> records = new ArrayList<>();
    for (Object record : (Iterable<?>) batch) {
      ByteBuffer value = (ByteBuffer) Reflection.call(record, "value");
      if ((Boolean) Reflection.call(batch, "isControlBatch")) {
        int leader = value.getInt(value.position() + LEADER_ID_POSITION);
        records.add(Arrays.asList("LeaderChange",
            Harness.fields("leader", leader, "epoch", Reflection.call(batch, "partitionLeaderEpoch"))));
        break;
      }
      ApiMessageAndVersion entry =
          MetadataRecordSerde.INSTANCE.read(new ByteBufferAccessor(value), value.remaining());
      String kind = entry.message().getClass().getSimpleName();
      if (!kind.equals("NoOpRecord")) {
        Object fields = MetadataJsonConverters.writeJson(entry.message(), entry.version());
        records.add(Arrays.asList(kind, new Harness.Json(fields.toString())));
      }
    }
    if (!records.isEmpty())
      Harness.emit("metadata", "offset", offset, "wall_ms", Reflection.call(batch, "maxTimestamp"), "records",
          records);
  }
}
