import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.metadata.MetadataJsonConverters;
import org.apache.kafka.common.metadata.NoOpRecord;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.metadata.MetadataRecordSerde;

/** Reports each batch that the controller appends to the first segment of its metadata log. */
final class MetadataTail {
  private static final long POLL_INTERVAL_MS = 50;

  private final Path segment;
  private long position;

  MetadataTail(Path segment) {
    this.segment = segment;
  }

  void follow() throws IOException, InterruptedException {
    while (true) {
      if (segment.toFile().length() > position)
        readNewBatches();
      Thread.sleep(POLL_INTERVAL_MS);
    }
  }

  private void readNewBatches() throws IOException {
    // Opened anew each time, because a power loss replaces the file.
    try (var file = FileChannel.open(segment)) {
      var bytes = ByteBuffer.allocate((int) Math.max(0, file.size() - position));
      file.read(bytes, position);
      for (var batch : MemoryRecords.readableRecords(bytes.flip()).batches()) {
        report(batch);
        position += batch.sizeInBytes();
      }
    } catch (NoSuchFileException replaced) {
      // The next poll finds it again.
    }
  }

  private static void report(RecordBatch batch) {
    if (batch.isControlBatch()) {
      Harness.emit("activated", Map.of("wall_ms", batch.maxTimestamp()));
      return;
    }
    var records = new ArrayList<Object>();
    for (var record : batch) {
      var entry =
          MetadataRecordSerde.INSTANCE.read(new ByteBufferAccessor(record.value()), record.valueSize());
      if (entry.message() instanceof NoOpRecord)
        continue;
      var fields = MetadataJsonConverters.writeJson(entry.message(), entry.version());
      records.add(List.of(entry.message().getClass().getSimpleName(), new Harness.Json(fields.toString())));
    }
    if (!records.isEmpty())
      Harness.emit("metadata", Map.of("wall_ms", batch.maxTimestamp(), "records", records));
  }
}
