#include "broker/controller/kraft/raft/quorum_leader.hpp"

#include <iterator>
#include <mutex>

#include "broker/controller/kraft/record_codec.hpp"

namespace ksim {

QuorumLeader::QuorumLeader(MetadataLog& log, const BrokerConfig& config, const QuorumState& state,
                           const Hooks& hooks)
    : log_(log),
      config_(config),
      hooks_(hooks),
      self_(state.self()),
      epoch_(state.epoch()),
      progress_(self_, state.voters(), log.log().end_offset(), config, log.process().now()),
      next_offset_(log.log().end_offset() + 1),
      write_at_(log.process().now()),
      sealed_{leader_change_batch(self_, state.voters(), state.supporters(), log.process().wall_clock())} {}

void QuorumLeader::append(std::span<const MetadataRecord> records) {
  const Timestamp now = log_.process().wall_clock();
  if (builder_.estimated_size() >= max_metadata_batch_bytes) seal();
  for (const MetadataRecord& record : records) {
    encode_record(record, value_);
    builder_.append(now, std::nullopt, value_);
  }
  next_offset_ += std::ssize(records);
  if (write_at_ != sim::never) return;
  write_at_ = log_.process().now() + config_.controller_quorum_append_linger;
  hooks_.wake_at(write_at_);
}

// As in Kafka, the followers are served before the leader's own fsync, which still ends before it hears from
// them again. A lone voter would commit what a power loss can take, so it syncs first.
void QuorumLeader::write() {
  write_at_ = sim::never;
  seal();
  writing_.swap(sealed_);
  Log& log = log_.log();
  const std::lock_guard lock(log.mutex());
  log_.disk().access();
  for (const sim::Bytes& batch : writing_) {
    const AppendResult result = log.append_as_leader({batch}, epoch_, AppendOrigin::server);
    if (result.error != ErrorCode::none) throw sim::IoError("a batch does not fit a metadata log segment");
  }
  writing_.clear();
  if (progress_.is_only_voter()) log.flush();
  note_log_end(self_, log.end_offset());
  hooks_.on_append();
  log.flush();
}

void QuorumLeader::note_log_end(BrokerId node, Offset end) {
  if (!progress_.note_log_end(node, end)) return;
  log_.log().update_high_watermark(committed_end());
  hooks_.on_commit();
}

void QuorumLeader::seal() {
  if (builder_.empty()) return;
  sealed_.push_back(builder_.build());
  builder_.reset();
}

}  // namespace ksim
