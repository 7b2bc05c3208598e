#include "broker/controller/kraft/quorum_leader.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "broker/controller/kraft/node_files.hpp"
#include "broker/controller/kraft/record_codec.hpp"

namespace ksim {

QuorumLeader::QuorumLeader(MetadataLog& log, const BrokerConfig& config, BrokerId id)
    : log_(log),
      config_(config),
      leadership_{.leader_id = id},
      linger_(log.process(),
              [this] {
                due_ = true;
                if (wake_.has_waiters()) wake_.notify_one_now();
              }),
      wake_(log.process()) {}

void QuorumLeader::win_election() {
  leadership_.leader_epoch =
      std::max(read_quorum_state(log_.directory()).leader_epoch, log_.last_epoch()) + 1;
  write_quorum_state(log_.directory(), leadership_);
  commit({leader_change_batch(leadership_.leader_id, log_.process().wall_clock())});
  next_offset_ = committed_end_;
}

void QuorumLeader::run(const std::function<void()>& on_commit) {
  std::vector<sim::Bytes> batches;
  for (;;) {
    wake_.wait([this] { return due_; });
    due_ = false;
    seal();
    batches.swap(sealed_);
    commit(batches);
    batches.clear();
    on_commit();
  }
}

void QuorumLeader::append(std::span<const MetadataRecord> records) {
  const Timestamp now = log_.process().wall_clock();
  if (builder_.estimated_size() >= max_metadata_batch_bytes) seal();
  for (const MetadataRecord& record : records) {
    encode_record(record, value_);
    builder_.append(now, std::nullopt, value_);
  }
  next_offset_ += std::ssize(records);
  if (!due_ && !linger_.pending()) linger_.arm_after(config_.controller_quorum_append_linger);
}

void QuorumLeader::seal() {
  if (builder_.empty()) return;
  sealed_.push_back(builder_.build());
  builder_.reset();
}

void QuorumLeader::commit(const std::vector<sim::Bytes>& batches) {
  Log& log = log_.log();
  busy_ = true;
  const std::lock_guard lock(log.mutex());
  log_.disk().access();
  for (const sim::Bytes& batch : batches) {
    const AppendResult result = log.append_as_leader({batch}, leadership_.leader_epoch, AppendOrigin::server);
    if (result.error != ErrorCode::none) throw sim::IoError("a batch does not fit a metadata log segment");
  }
  log.flush();
  log.maybe_increment_high_watermark(log.end_position());
  committed_end_ = log.end_offset();
  busy_ = false;
}

}  // namespace ksim
