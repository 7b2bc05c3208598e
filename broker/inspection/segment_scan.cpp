#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "broker/inspection/scan.hpp"
#include "broker/protocol/records/legacy_message.hpp"

namespace ksim::inspection {
namespace {

// A control record's key is a version and a type.
std::string_view control_type(BatchView batch) {
  constexpr auto names =
      std::to_array<std::string_view>({"abort", "commit", "leader_change", "snapshot_header",
                                       "snapshot_footer", "kraft_version", "kraft_voters"});
  RecordReader records(batch);
  RecordView record;
  if (!records.next(record)) return "empty";
  if (!record.key || record.key->size() < 2 * sizeof(uint16_t)) return "unknown";
  const size_t type = load_big_endian<uint16_t>(record.key->data() + sizeof(uint16_t));
  return type < names.size() ? names[type] : "unknown";
}

BatchInfo header_of(BatchView batch) {
  return {.size = batch.size(),
          .magic = batch_layout::magic_value,
          .compression = batch.compression(),
          .base_offset = batch.base_offset(),
          .last_offset = batch.last_offset(),
          .record_count = batch.record_count(),
          .max_timestamp = batch.max_timestamp(),
          .has_log_append_time = batch.has_log_append_time(),
          .crc = batch.stored_crc(),
          .has_valid_crc = batch.has_valid_crc(),
          .leader_epoch = batch.leader_epoch(),
          .producer_id = batch.producer_id(),
          .producer_epoch = batch.producer_epoch(),
          .base_sequence = batch.base_sequence(),
          .is_transactional = batch.is_transactional(),
          .delete_horizon = batch.has_delete_horizon() ? batch.base_timestamp() : no_timestamp,
          .control = batch.is_control() ? control_type(batch) : ""};
}

BatchInfo header_of(const LegacyMessage& message, const LegacyRecordReader& records) {
  return {.size = message.bytes.size(),
          .magic = message.magic,
          .compression = message.compression,
          .base_offset = records.base_offset(),
          .last_offset = message.offset,
          .record_count = records.record_count(),
          .max_timestamp = message.timestamp,
          .has_log_append_time = message.has_log_append_time,
          .crc = message.stored_crc,
          .has_valid_crc = message.has_valid_crc()};
}

class SegmentScan {
 public:
  explicit SegmentScan(Scan& scan) : scan_(scan) {}

  void run() {
    while (scan_.remaining() > 0) {
      start_ = scan_.position;
      if (const auto cause = read_frame()) return scan_.give_up(start_, *cause);
      if (const auto cause = examine()) scan_.report(start_, *cause);
    }
  }

 private:
  using Problem = std::optional<std::string>;

  struct Previous {
    Offset last_offset;
    uint64_t position;
  };

  // Without a believable length there is no telling where the next batch starts.
  Problem read_frame() {
    const uint64_t available = scan_.remaining();
    const std::string_view prefix = fill(0, std::min<uint64_t>(available, batch_prefix_size));
    if (is_all_zeros(prefix)) {
      return rest_is_zeros() ? "only zeros follow, as after a power loss or with log.preallocate"
                             : "zeros stand where a batch should start";
    }
    if (prefix.size() < batch_prefix_size) return "the file ends inside a batch's header";
    const int64_t size = int64_t{batch_prefix_size} + load_big_endian<int32_t>(&prefix[batch_layout::length]);
    if (size < int64_t{LegacyMessage::smallest_size}) return fmt::format("no batch can have {} bytes", size);
    if (static_cast<uint64_t>(size) > available) {
      return fmt::format("the batch claims {} bytes, but the file ends after {}", size, available);
    }
    if (static_cast<uint64_t>(size) > max_held_size) {
      return fmt::format("the batch claims {} bytes, above the limit of {} MiB", size, max_held_size >> 20);
    }
    frame_ = fill(batch_prefix_size, size);
    return std::nullopt;
  }

  // Reads the buffer's bytes from `begin` to `end`, and gives all up to `end`.
  std::string_view fill(size_t begin, size_t end) {
    if (buffer_.size() < end) buffer_.resize(end);
    scan_.read(std::span(buffer_).subspan(begin, end - begin));
    return {buffer_.data(), end};
  }

  bool rest_is_zeros() {
    constexpr uint64_t chunk = 65536;
    while (scan_.remaining() > 0) {
      if (!is_all_zeros(fill(0, std::min(chunk, scan_.remaining())))) return false;
    }
    return true;
  }

  Problem examine() {
    if (const auto batch = BatchView::parse(frame_)) {
      const BatchInfo header = header_of(*batch);
      RecordReader records(*batch);
      return examine(header, records);
    }
    if (const auto message = LegacyMessage::parse(frame_)) {
      LegacyRecordReader records(*message);
      return examine(header_of(*message, records), records);
    }
    const auto magic = static_cast<uint8_t>(frame_[batch_layout::magic]);
    if (magic > batch_layout::magic_value) return fmt::format("there is no message format v{}", magic);
    return std::string(explain(BatchError::bad_length));
  }

  Problem examine(BatchInfo header, auto& records) {
    header.position = start_;
    scan_.listener.on_batch(header);
    bool in_order = true;
    std::optional<Offset> last;
    for (RecordView record; records.next(record); last = record.offset) {
      in_order &= last ? record.offset > *last : record.offset >= header.base_offset;
      scan_.listener.on_record(record);
    }
    if (!header.has_valid_crc) return std::string(explain(BatchError::bad_crc));
    if (records.error() != BatchError::none) return std::string(explain(records.error()));
    if (!in_order || last.value_or(header.base_offset) > header.last_offset) {
      return "the records' offsets do not rise within the batch's range";
    }
    if (Problem problem = check_order(header)) return problem;
    ++scan_.totals.batches;
    scan_.totals.records += header.record_count;
    return std::nullopt;
  }

  // No checksum covers a batch's offset. Gaps are no damage, since compaction leaves them.
  Problem check_order(const BatchInfo& header) {
    const auto previous = std::exchange(previous_, Previous{header.last_offset, start_});
    if (previous && header.base_offset <= previous->last_offset) {
      return fmt::format("offset {} is not above {}, the last of the batch at byte {}",
                         header.base_offset.value, previous->last_offset.value, previous->position);
    }
    const Offset base = scan_.name.base_offset.value_or(Offset{0});
    if (header.base_offset < base) {
      return fmt::format("offset {} is below the segment's base offset {}", header.base_offset.value,
                         base.value);
    }
    return std::nullopt;
  }

  Scan& scan_;
  std::vector<char> buffer_;
  std::string_view frame_;
  uint64_t start_ = 0;
  std::optional<Previous> previous_;
};

}  // namespace

void scan_segment(Scan& scan) { SegmentScan(scan).run(); }

}  // namespace ksim::inspection
