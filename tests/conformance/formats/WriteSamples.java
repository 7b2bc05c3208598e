import java.io.File;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.AbortedTxn;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.storage.internals.log.OffsetIndex;
import org.apache.kafka.storage.internals.log.ProducerStateEntry;
import org.apache.kafka.storage.internals.log.ProducerStateManager;
import org.apache.kafka.storage.internals.log.TimeIndex;
import org.apache.kafka.storage.internals.log.TransactionIndex;

/** Writes the files of tests/segments with Kafka's own classes. dump_log_test.cpp knows what is in them. */
final class WriteSamples {
  private static final long BASE = 100;
  private static final long NOON = 1_700_049_600_000L; // 2023-11-15T12:00:00Z
  private static final long APPENDED = NOON + 60_000;
  private static final int LEADER_EPOCH = 5;
  private static final byte V2 = 2;

  private final Path directory;
  private final ByteBuffer log = ByteBuffer.allocate(1 << 20);
  private long next = BASE;

  private WriteSamples(Path directory) throws Exception {
    this.directory = Files.createDirectories(directory);
  }

  public static void main(String[] args) throws Exception {
    for (byte magic = 0; magic <= V2; magic++)
      new WriteSamples(Path.of(args[0], "v" + magic)).everyCodec(magic);
    new WriteSamples(Path.of(args[0], "large")).severalBlocks();
    new WriteSamples(Path.of(args[0], "transactions")).transactions();
  }

  private static List<String> codecs(byte magic) {
    return List.of("none", "gzip", "snappy", "lz4", "zstd").subList(0, magic == V2 ? 5 : 4);
  }

  /** Three records a codec, with a gap as compaction leaves; then two that the broker stamped. */
  private void everyCodec(byte magic) throws Exception {
    for (String codec : codecs(magic)) {
      var batch = builder(magic, codec, TimestampType.CREATE_TIME);
      batch.appendWithOffset(next, NOON + next, bytes("key"), bytes(codec));
      batch.appendWithOffset(next + 1, NOON + next + 1, null, bytes(""));
      batch.appendWithOffset(next + 3, NOON + next - 1, bytes("gone"), null);
      add(batch.build(), 4);
    }
    if (magic > 0) {
      var batch = builder(magic, "gzip", TimestampType.LOG_APPEND_TIME);
      batch.append(NOON, null, bytes("first"));
      batch.append(NOON, null, bytes("second"));
      add(batch.build(), 2);
    }
    saveLog();
  }

  /** Values that span several blocks of Snappy and LZ4, in a log that was upgraded twice. */
  private void severalBlocks() throws Exception {
    for (byte magic = 0; magic <= V2; magic++) {
      for (String codec : codecs(magic).subList(1, codecs(magic).size())) {
        var batch = builder(magic, codec, TimestampType.CREATE_TIME);
        batch.append(NOON, null, bytes("0123456789".repeat(7000)));
        add(batch.build(), 1);
      }
    }
    saveLog();
  }

  private void transactions() throws Exception {
    // Left open, as a killed broker leaves them, so that they keep their padding.
    var offsets = new OffsetIndex(file(".index"), BASE, 64);
    var times = new TimeIndex(file(".timeindex"), BASE, 60);
    Header[] headers = {new RecordHeader("trace", bytes("é\"\\\n")), new RecordHeader("none", null)};
    int sequence = 0;
    for (var end : List.of(ControlRecordType.COMMIT, ControlRecordType.ABORT)) {
      var batch = MemoryRecords.builder(ByteBuffer.allocate(1024), V2, Compression.NONE,
          TimestampType.CREATE_TIME, next, -1, 7, (short) 2, sequence++, true, LEADER_EPOCH);
      batch.append(NOON + next, new byte[] {0, -1, 0x1b}, bytes(end.name()), headers);
      add(batch.build(), 1);
      offsets.append(next, log.position());
      times.maybeAppend(NOON + next, next);
      var marker = new EndTransactionMarker(end, 9);
      add(MemoryRecords.withEndTransactionMarker(next, NOON + next, LEADER_EPOCH, 7, (short) 2, marker), 1);
    }
    compactedBatches();
    saveLog();
    offsets.flush();
    times.flush();
    try (var aborted = new TransactionIndex(BASE, file(".txnindex"))) {
      aborted.append(
          new AbortedTxn().setProducerId(7).setFirstOffset(102).setLastOffset(103).setLastStableOffset(104));
    }
    var producer = new ProducerStateEntry(7, (short) 2, 9, NOON, OptionalLong.of(102));
    var addBatch = ProducerStateEntry.class.getDeclaredMethod(
        "addBatch", short.class, int.class, long.class, int.class, long.class);
    addBatch.setAccessible(true);
    addBatch.invoke(producer, (short) 2, 41, 102L, 3, NOON + 102);
    ProducerStateManager.writeSnapshot(file(".snapshot"), Map.of(7L, producer), false);
  }

  /** What the cleaner leaves: a batch with no records, and a tombstone with a delete horizon. */
  private void compactedBatches() throws Exception {
    DefaultRecordBatch.writeEmptyHeader(log, V2, 8, (short) 0, 0, next, next + 2, LEADER_EPOCH,
        TimestampType.CREATE_TIME, NOON, false, false);
    next += 3;
    var batch = new MemoryRecordsBuilder(new ByteBufferOutputStream(1024), V2, Compression.NONE,
        TimestampType.CREATE_TIME, next, -1, -1, (short) -1, -1, false, false, LEADER_EPOCH, 1024, APPENDED);
    batch.append(NOON, bytes("gone"), null);
    add(batch.build(), 1);
  }

  private MemoryRecordsBuilder builder(byte magic, String codec, TimestampType type) {
    return MemoryRecords.builder(
        ByteBuffer.allocate(1024), magic, Compression.of(codec).build(), type, next, APPENDED, LEADER_EPOCH);
  }

  private void add(MemoryRecords records, int offsets) {
    log.put(records.buffer());
    next += offsets;
  }

  private void saveLog() throws Exception {
    Files.write(file(".log").toPath(), Arrays.copyOf(log.array(), log.position()));
  }

  private File file(String suffix) {
    return directory.resolve(String.format("%020d%s", BASE, suffix)).toFile();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
