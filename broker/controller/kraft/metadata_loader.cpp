#include "broker/controller/kraft/metadata_loader.hpp"

#include <limits>
#include <utility>

#include "broker/controller/kraft/record_codec.hpp"

namespace ksim {
namespace {

[[noreturn]] void fail_on_damage() { throw sim::IoError("the metadata log is damaged"); }

}  // namespace

MetadataLoader::MetadataLoader(MetadataLog& log, const BrokerConfig& config, Applier& applier)
    : log_(log), config_(config), applier_(applier), last_snapshot_(log.process().now()) {}

void MetadataLoader::catch_up() {
  const Log& log = log_.log();
  if (next_offset() == Offset(0) || next_offset() < log.start_offset()) {
    if (const std::optional<SnapshotId> latest = log_.latest_snapshot()) load_snapshot(*latest);
  }
  while (behind()) {
    const ReadResult read =
        log.read(next_offset(), std::numeric_limits<std::int32_t>::max(), ReadLimit::high_watermark, true);
    if (read.records.empty()) fail_on_damage();
    for (const sim::Bytes& batch : read.records) load_batch(BatchView(batch));
    bytes_since_snapshot_ += read.bytes;
  }
  snapshot_if_due();
}

void MetadataLoader::load_snapshot(SnapshotId id) {
  std::optional<MetadataImage> snapshot = decode_snapshot(log_.snapshot_file(id)->read_all());
  if (!snapshot) throw sim::IoError("the newest metadata snapshot is damaged");
  snapshot->set_offset(id.end_offset - 1);
  applier_.replace(image_, std::move(*snapshot));
  epoch_ = id.epoch;
}

void MetadataLoader::load_batch(BatchView batch) {
  if (!batch.has_valid_crc() || batch.next_offset() <= next_offset()) fail_on_damage();
  bool applied_any = false;
  if (!batch.is_control()) {
    for (const RecordView& view : RecordReader(batch)) {
      const std::string_view value = view.value.value_or("");
      if (is_no_op(value)) continue;
      const std::optional<MetadataRecord> record = decode_record(value);
      if (!record) fail_on_damage();
      if (!std::exchange(applied_any, true)) applier_.begin_batch(batch);
      applier_.apply(image_, *record, view.offset);
    }
  }
  image_.set_offset(batch.last_offset());
  epoch_ = batch.leader_epoch();
  if (applied_any) applier_.end_batch(image_);
}

void MetadataLoader::snapshot_if_due() {
  const sim::Time now = log_.process().now();
  const sim::Duration interval = config_.metadata_log_max_snapshot_interval;
  const bool due = bytes_since_snapshot_ >= config_.metadata_log_max_record_bytes_between_snapshots ||
                   (interval != sim::Duration::zero() && now - last_snapshot_ >= interval);
  if (!due || bytes_since_snapshot_ == 0) return;
  bytes_since_snapshot_ = 0;
  last_snapshot_ = now;
  log_.save_snapshot_in_background({next_offset(), epoch_},
                                   encode_snapshot(image_, epoch_, log_.process().wall_clock()));
}

}  // namespace ksim
