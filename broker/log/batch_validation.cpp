#include "broker/log/batch_validation.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "broker/protocol/records/batch_builder.hpp"
#include "broker/protocol/records/mutable_batch.hpp"
#include "broker/protocol/records/record_reader.hpp"

namespace ksim {
namespace {

struct RecordSummary {
  bool well_formed = false;
  bool consecutive = true;
  Timestamp min_timestamp = std::numeric_limits<Timestamp>::max();
  Timestamp max_timestamp = no_timestamp;
};

RecordSummary summarise_records(BatchView batch) {
  RecordSummary summary;
  Offset expected = batch.base_offset();
  RecordReader records(batch);
  for (RecordView record; records.next(record); ++expected) {
    summary.consecutive &= record.offset == expected;
    if (record.timestamp == no_timestamp) continue;
    summary.min_timestamp = std::min(summary.min_timestamp, record.timestamp);
    summary.max_timestamp = std::max(summary.max_timestamp, record.timestamp);
  }
  summary.well_formed = records.error() == BatchError::none;
  return summary;
}

bool fits(BatchView batch, const TopicConfig& config) {
  return std::cmp_less_equal(batch.size(), config.max_message_bytes);
}

ErrorCode check_header(BatchView batch, AppendOrigin origin, const TopicConfig& config) {
  const bool from_client = origin == AppendOrigin::client;
  if (from_client && batch.base_offset() != Offset{0}) return ErrorCode::invalid_record;
  if (!fits(batch, config)) return ErrorCode::message_too_large;
  if (!batch.has_valid_crc()) return ErrorCode::corrupt_message;
  if (batch.record_count() <= 0 || batch.last_offset_delta() != batch.record_count() - 1) {
    return ErrorCode::invalid_record;
  }
  if (!from_client) return ErrorCode::none;
  if (batch.is_control() || (batch.has_producer_id() && batch.base_sequence() < 0))
    return ErrorCode::invalid_record;
  // With no coordinator to vouch for it, no transaction is ever open.
  return batch.is_transactional() ? ErrorCode::invalid_txn_state : ErrorCode::none;
}

bool has_valid_timestamps(BatchView batch, const RecordSummary& records, Timestamp now,
                          const TopicConfig& config) {
  if (config.message_timestamp_type == TimestampSetting::log_append_time) return !batch.has_log_append_time();
  const sim::Duration before = config.message_timestamp_before_max;
  const sim::Duration after = config.message_timestamp_after_max;
  return (before >= sim::forever || records.min_timestamp >= now - sim::to_millis(before)) &&
         (after >= sim::forever || records.max_timestamp <= now + sim::to_millis(after));
}

sim::MutableBytes rebuild(BatchView batch, Compression codec) {
  BatchBuilder builder(
      {.compression = codec, .transactional = batch.is_transactional(), .control = batch.is_control()});
  RecordReader records(batch);
  for (const RecordView& record : records)
    builder.append(record.timestamp, record.key, record.value, record.headers());
  return builder.build_mutable({batch.producer_id(), batch.producer_epoch(), batch.base_sequence()});
}

sim::MutableBytes copy_for_log(const sim::Bytes& bytes, const RecordSummary& records,
                               const TopicConfig& config) {
  const BatchView batch(bytes);
  const Compression codec =
      batch.is_control() ? batch.compression() : config.compression_type.value_or(batch.compression());
  if (codec != batch.compression() || (codec != Compression::none && !records.consecutive))
    return rebuild(batch, codec);
  return sim::MutableBytes::copy_of(bytes.span().first(batch.size()));
}

// Exactly one batch; as in Kafka, a part of another after it is ignored.
ErrorCode check_framing(const sim::ByteChain& records) {
  int count = 0;
  const BatchError error = for_each_batch(records, [&](BatchView, const sim::Bytes&) { ++count; });
  if (error == BatchError::bad_length) return ErrorCode::corrupt_message;
  const bool single = count == 1 && !records.front().empty() && error != BatchError::unsupported_magic;
  return single ? ErrorCode::none : ErrorCode::invalid_record;
}

}  // namespace

StampedBatch validate_and_stamp(const sim::ByteChain& records, const LeaderStamp& stamp, AppendOrigin origin,
                                const TopicConfig& config) {
  if (const ErrorCode error = check_framing(records); error != ErrorCode::none) return {error, {}};
  const BatchView batch(records.front());
  if (const ErrorCode error = check_header(batch, origin, config); error != ErrorCode::none)
    return {error, {}};
  const RecordSummary summary = summarise_records(batch);
  if (!summary.well_formed) return {ErrorCode::invalid_record, {}};
  if (!has_valid_timestamps(batch, summary, stamp.now, config)) return {ErrorCode::invalid_timestamp, {}};

  sim::MutableBytes bytes = copy_for_log(records.front(), summary, config);
  MutableBatch copy(bytes);
  if (!fits(copy.view(), config)) return {ErrorCode::message_too_large, {}};
  copy.set_base_offset(stamp.base_offset);
  copy.set_leader_epoch(stamp.epoch);
  if (config.message_timestamp_type == TimestampSetting::log_append_time) {
    copy.set_log_append_time(stamp.now);
  } else {
    copy.set_max_create_time(summary.max_timestamp);
  }
  return {ErrorCode::none, bytes.freeze()};
}

ReplicatedBatches validate_replicated(const sim::ByteChain& records, LeaderEpoch epoch, bool old_format) {
  ReplicatedBatches result;
  Offset last;
  bool too_new = false;
  const BatchError framing = for_each_batch(records, [&](BatchView batch, const sim::Bytes& owner) {
    too_new |= batch.leader_epoch() > epoch;
    if (too_new || result.error != ErrorCode::none) return;
    // Neither the epoch nor the base offset is under the checksum.
    if (!batch.leader_epoch().valid() || (old_format ? batch.last_offset() : batch.base_offset()) <= last)
      result.error = ErrorCode::unknown_server_error;
    if (!batch.has_valid_crc()) result.error = ErrorCode::corrupt_message;
    last = batch.last_offset();
    result.batches.push_back(batch.slice_of(owner));
    result.bytes += static_cast<std::int64_t>(batch.size());
    result.max_timestamp = std::max(result.max_timestamp, batch.max_timestamp());
  });
  if (framing != BatchError::none && framing != BatchError::truncated)
    result.error = ErrorCode::corrupt_message;
  return result;
}

sim::Bytes part_of_batch(BatchView batch, Offset from, Offset to) {
  BatchBuilder builder({.base_offset = from, .leader_epoch = batch.leader_epoch()});
  RecordReader records(batch);
  for (const RecordView& record : records) {
    if (record.offset >= from && record.offset < to) {
      builder.append(record.timestamp, record.key, record.value, record.headers());
    }
  }
  if (!batch.has_producer_id()) return builder.build();
  const auto skipped = static_cast<std::int32_t>(from - batch.base_offset());
  return builder.build(
      {batch.producer_id(), batch.producer_epoch(), advance_sequence(batch.base_sequence(), skipped)});
}

}  // namespace ksim
