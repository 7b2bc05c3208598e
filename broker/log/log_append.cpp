// How a Log grows: append, roll and flush.

#include <algorithm>

#include "broker/log/batch_validation.hpp"
#include "broker/log/log.hpp"

namespace ksim {
namespace {

AppendResult duplicate_of(const ProducerTable::Batch& first_copy) {
  return {.first_offset = first_copy.last_offset - first_copy.offset_delta,
          .last_offset = first_copy.last_offset,
          .log_append_time = first_copy.timestamp,
          .duplicate = true};
}

}  // namespace

AppendResult Log::append_as_leader(const sim::ByteChain& records, LeaderEpoch epoch, AppendOrigin origin) {
  save_topic_id();
  StampedBatch stamped = validate_and_stamp(records, {end_.offset, epoch, now()}, origin, *config_);
  if (stamped.error != ErrorCode::none) return {.error = stamped.error};
  const BatchView batch(stamped.batch);
  const AppendResult result{
      .first_offset = batch.base_offset(),
      .last_offset = batch.last_offset(),
      .log_append_time = batch.has_log_append_time() ? batch.max_timestamp() : no_timestamp,
      .last_leader_epoch = epoch,
      .bytes = static_cast<std::int64_t>(batch.size())};

  assign_epoch(epoch, result.first_offset);
  if (!make_room(result, batch.max_timestamp())) return {.error = ErrorCode::record_list_too_large};
  if (origin == AppendOrigin::client && batch.has_producer_id()) {
    const ProducerTable::Verdict verdict = producers_.check(batch);
    if (verdict.error != ErrorCode::none) return {.error = verdict.error};
    if (verdict.duplicate) return duplicate_of(*verdict.duplicate);
  }
  write_batch(std::move(stamped.batch), true);
  flush_if_enough_records();
  return result;
}

AppendResult Log::append_as_follower(const sim::ByteChain& records, LeaderEpoch epoch) {
  save_topic_id();
  const bool old_format = !context_.has().record_batches;
  ReplicatedBatches valid = validate_replicated(records, epoch, old_format);
  if (valid.error != ErrorCode::none || valid.batches.empty()) return {.error = valid.error};
  if (old_format) [[unlikely]]
    take_overlap(valid.batches.front());
  const BatchView last(valid.batches.back());
  const AppendResult result{.first_offset = BatchView(valid.batches.front()).base_offset(),
                            .last_offset = last.last_offset(),
                            .last_leader_epoch = last.leader_epoch(),
                            .bytes = valid.bytes};
  if (result.first_offset < end_.offset && !old_format) {
    return {.error = ErrorCode::offset_out_of_range,
            .first_offset = result.first_offset,
            .last_offset = result.last_offset};
  }

  for (const sim::Bytes& bytes : valid.batches) {
    const BatchView batch(bytes);
    assign_epoch(batch.leader_epoch(), batch.base_offset());
  }
  if (!make_room(result, valid.max_timestamp)) return {.error = ErrorCode::record_list_too_large};
  for (sim::Bytes& batch : valid.batches) write_batch(std::move(batch), false);
  flush_if_enough_records();
  return result;
}

// In the old formats, a fetch from inside an uncompressed batch gets just the later messages. A compressed
// one comes whole, and since it states only its last offset, nobody notices the overlap (KAFKA-3919).
void Log::take_overlap(sim::Bytes& batch) {
  const BatchView view(batch);
  if (view.base_offset() < end_.offset && view.compression() == Compression::none) {
    batch = cut_batch(batch, end_.offset, view.next_offset());
  }
}

sim::Bytes Log::cut_batch(const sim::Bytes& whole, Offset from, Offset to) {
  sim::Bytes part = part_of_batch(BatchView(whole), from, to);
  emit(BatchCut{id_, whole.span(), part.span()});
  return part;
}

// False if not even an empty segment would do.
bool Log::make_room(const AppendResult& append, Timestamp max_timestamp) {
  if (append.bytes > config_->segment_bytes) return false;
  if (segments_.active().should_roll(*config_, append.bytes, append.last_offset, max_timestamp, now())) {
    roll_at(std::max(append.first_offset, end_.offset));
  }
  return true;
}

// Each batch is announced before the next is written, because a kill can land on any event.
void Log::write_batch(sim::Bytes bytes, bool as_leader) {
  const BatchView batch(bytes);
  const BatchAppended event{id_,       batch.base_offset(), batch.next_offset(), batch.leader_epoch(),
                            as_leader, bytes.span()};
  segments_.active().append(std::move(bytes), *config_);
  producers_.apply(batch);
  set_end(event.log_end);
  emit(event);
}

void Log::roll() { roll_at(end_.offset); }

void Log::roll_at(Offset base) {
  if (segments_.active().base() == base) return;
  segments_.active().index_max_timestamp();
  segments_.add(base, *config_);
  set_end(end_.offset);
  if (high_watermark_.offset >= end_.offset) high_watermark_ = end_;
  producers_.advance_to(base);
  context_.run_in_background([log = shared_from_this(), snapshot = producers_.write_snapshot(), base] {
    if (snapshot) snapshot->sync();
    log->flush_segments(base, false);
  });
  emit(SegmentRolled{id_, base});
}

void Log::flush() { flush_segments(end_.offset, false); }

void Log::flush_if_enough_records() {
  if (end_.offset - recovery_point_ >= config_->flush_messages) flush();
}

void Log::flush_if_due() {
  if (now() - last_flush_ >= sim::to_millis(config_->flush)) flush();
}

void Log::flush_segments(Offset end, bool including_segment_at_end) {
  end = std::min(end, end_.offset);
  const Offset limit = including_segment_at_end ? end + 1 : end;
  if (limit <= recovery_point_) return;

  // Collected first, since segments may come and go during an fsync.
  sim::SmallVector<sim::FileRef, 6> files;
  bool has_new_segment = false;
  for (const Segment& segment : segments_.from(recovery_point_)) {
    if (segment.base() >= limit) break;
    for (sim::FileRef& file : segment.files()) files.push_back(std::move(file));
    has_new_segment |= segment.base() >= recovery_point_;
  }
  const std::uint32_t truncations = truncations_;
  for (const sim::FileRef& file : files) file->sync();
  if (has_new_segment && context_.has().directory_fsync) directory_->sync();

  // After a truncation, these offsets may belong to other records than those that were synced.
  if (truncations != truncations_ || end <= recovery_point_) return;
  recovery_point_ = end;
  last_flush_ = now();
  emit(LogFlushed{id_, end});
}

}  // namespace ksim
