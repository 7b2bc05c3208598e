#include "broker/controller/kraft/raft/log_follower.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "broker/metadata/coordinator_link.hpp"

namespace ksim {
namespace {

constexpr std::int32_t metadata_fetch_wait_ms = 500;

[[noreturn]] void fail_on_lost_metadata() {
  throw RaftFailure{"the controller has lost metadata that was committed"};
}

}  // namespace

LogFollower::LogFollower(MetadataLog& log, const BrokerConfig& config, const QuorumState& state,
                         std::function<void()> on_commit)
    : log_(log), config_(config), state_(state), on_commit_(std::move(on_commit)) {}

void LogFollower::ask(VoterConnection& voter, Uuid directory) const {
  if (!download_ || voter.voter() != state_.election().leader) return voter.send(fetch_request(directory));
  const FetchSnapshotRequest::Partition part{0, state_.epoch(), download_->id, std::ssize(download_->content),
                                             directory};
  voter.send(make_packet(FetchSnapshotRequest{.cluster_id = std::string(cluster_id),
                                              .replica_id = state_.self(),
                                              .max_bytes = config_.controller_quorum_fetch_snapshot_max_bytes,
                                              .topics = {{std::string(metadata_topic_name), {part}}}}));
}

PacketPtr<FetchRequest> LogFollower::fetch_request(Uuid directory) const {
  PacketPtr<FetchRequest> packet = make_packet<FetchRequest>();
  FetchRequest& request = packet->body;
  request.cluster_id.emplace(cluster_id);
  request.replica_state.replica_id = state_.self();
  request.max_wait_ms = metadata_fetch_wait_ms;
  request.max_bytes = config_.controller_quorum_fetch_max_bytes;
  FetchRequest::Topic& topic = request.topics.emplace_back();
  topic.topic_id = metadata_partition.topic;
  FetchRequest::Partition& position = topic.partitions.emplace_back();
  position.current_leader_epoch = state_.epoch();
  position.fetch_offset = log_.log().end_offset();
  position.last_fetched_epoch = log_.last_epoch();
  position.replica_directory_id = directory;
  if (config_.has.prompt_metadata_commits) position.high_watermark = high_watermark_;
  return packet;
}

bool LogFollower::take(const FetchResponse::Partition& result) {
  if (result.snapshot_id.epoch.valid()) {
    download_ = Download{result.snapshot_id};
  } else if (result.diverging_epoch.epoch.valid()) {
    truncate(result.diverging_epoch);
  } else {
    const bool appended = result.records.empty() || append(result.records);
    if (!result.high_watermark.valid()) return appended;
    caught_up_ = caught_up_ || result.high_watermark <= log_.log().end_offset();
    commit_up_to(std::min(log_.log().end_offset(), result.high_watermark));
    return appended;
  }
  return true;
}

bool LogFollower::take(const FetchSnapshotResponse::Partition& part) {
  if (!download_ || part.error_code != ErrorCode::none) {
    download_.reset();
    return false;
  }
  for (const sim::Bytes& bytes : part.unaligned_records) download_->content += bytes.text();
  if (std::ssize(download_->content) < part.size) return true;
  const Download whole = std::move(*download_);
  download_.reset();
  if (whole.id.end_offset < high_watermark_) fail_on_lost_metadata();
  log_.install_snapshot(whole.id, sim::Bytes::copy_of(whole.content));
  commit_up_to(whole.id.end_offset);
  return true;
}

// As in Kafka, damaged records are simply asked for again.
bool LogFollower::append(const sim::ByteChain& records) {
  Log& log = log_.log();
  const std::lock_guard lock(log.mutex());
  log_.disk().access();
  if (log.append_as_follower(records, state_.epoch()).error != ErrorCode::none) return false;
  if (state_.is_voter()) log.flush();
  return true;
}

void LogFollower::truncate(FetchResponse::DivergingEpoch divergence) {
  Log& log = log_.log();
  const EpochEnd own = log_.end_of_epoch(divergence.epoch);
  const Offset end =
      own.epoch == divergence.epoch ? std::min(own.end_offset, divergence.end_offset) : own.end_offset;
  if (std::min(end, divergence.end_offset) < log.high_watermark()) fail_on_lost_metadata();
  const std::lock_guard lock(log.mutex());
  log_.disk().access();
  log.truncate_to(end);
}

void LogFollower::commit_up_to(Offset end) {
  if (end == high_watermark_) return;
  if (end < high_watermark_) fail_on_lost_metadata();
  high_watermark_ = end;
  log_.log().update_high_watermark(end);
  on_commit_();
}

}  // namespace ksim
