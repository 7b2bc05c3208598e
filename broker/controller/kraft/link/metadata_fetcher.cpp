#include "broker/controller/kraft/link/metadata_fetcher.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "broker/controller/kraft/node_files.hpp"
#include "broker/metadata/coordinator_link.hpp"
#include "broker/protocol/messages/fetch_snapshot.hpp"

namespace ksim {
namespace {

constexpr std::int32_t max_wait_ms = 500;
constexpr sim::Duration first_reconnect_backoff = std::chrono::milliseconds(50);
constexpr sim::Duration max_reconnect_backoff = std::chrono::milliseconds(500);

}  // namespace

MetadataFetcher::MetadataFetcher(const LinkContext& context, MetadataLog& log,
                                 std::function<void()> on_progress)
    : context_(context),
      log_(log),
      on_progress_(std::move(on_progress)),
      channel_(context.channel(context.config.controller_quorum_request_timeout)),
      jitter_(context.process.random("metadata-fetcher")),
      reconnect_backoff_(first_reconnect_backoff) {}

void MetadataFetcher::run() {
  quorum_ = read_quorum_state(log_.directory());
  while (!stopped_) back_off(fetch());
}

void MetadataFetcher::stop() {
  stopped_ = true;
  channel_.close();
}

MetadataFetcher::Outcome MetadataFetcher::fetch() {
  const PacketPtr<FetchResponse> response = channel_.call(fetch_request());
  if (response == nullptr) return Outcome::unreachable;
  if (response->body.error_code != ErrorCode::none) return Outcome::refused;
  const FetchResponse::Partition& result = response->body.responses.at(0).partitions.at(0);
  if (result.error_code != ErrorCode::none) return handle_error(result.error_code, result.current_leader);
  if (result.snapshot_id.epoch.valid()) return fetch_snapshot(result.snapshot_id);
  if (result.diverging_epoch.epoch.valid()) {
    truncate(result.diverging_epoch);
  } else {
    append(result);
  }
  return Outcome::answered;
}

MetadataFetcher::Outcome MetadataFetcher::fetch_snapshot(SnapshotId id) {
  FetchSnapshotRequest request{.cluster_id = std::string(cluster_id),
                               .replica_id = context_.id,
                               .max_bytes = context_.config.controller_quorum_fetch_snapshot_max_bytes,
                               .topics = {{std::string(metadata_topic_name)}}};
  std::string content;
  for (std::int64_t size = 1; std::ssize(content) < size;) {
    request.topics[0].partitions = {{0, quorum_.leader_epoch, id, std::ssize(content), context_.directory}};
    const PacketPtr<FetchSnapshotResponse> response = channel_.call(make_packet(request));
    if (response == nullptr) return Outcome::unreachable;
    if (response->body.error_code != ErrorCode::none) return Outcome::refused;
    const FetchSnapshotResponse::Partition& part = response->body.topics.at(0).partitions.at(0);
    if (part.error_code != ErrorCode::none) {
      return handle_error(part.error_code, {part.current_leader.leader_id, part.current_leader.leader_epoch});
    }
    for (const sim::Bytes& bytes : part.unaligned_records) content += bytes.text();
    size = part.size;
  }
  log_.install_snapshot(id, sim::Bytes::copy_of(content));
  return Outcome::answered;
}

PacketPtr<FetchRequest> MetadataFetcher::fetch_request() const {
  PacketPtr<FetchRequest> packet = make_packet<FetchRequest>();
  FetchRequest& request = packet->body;
  request.cluster_id.emplace(cluster_id);
  request.replica_state.replica_id = context_.id;
  request.max_wait_ms = max_wait_ms;
  request.max_bytes = context_.config.controller_quorum_fetch_max_bytes;
  FetchRequest::Topic& topic = request.topics.emplace_back();
  topic.topic_id = metadata_partition.topic;
  topic.partitions.push_back({.current_leader_epoch = quorum_.leader_epoch,
                              .fetch_offset = log_.log().end_offset(),
                              .last_fetched_epoch = log_.last_epoch(),
                              .replica_directory_id = context_.directory,
                              .high_watermark = high_watermark_});
  return packet;
}

// An older epoch comes from a controller that has lost its disk. The broker never follows that one.
MetadataFetcher::Outcome MetadataFetcher::handle_error(ErrorCode error, LeaderIdAndEpoch leader) {
  if (error != ErrorCode::fenced_leader_epoch) return Outcome::refused;
  log_.disk().access();
  write_quorum_state(log_.directory(), leader);
  quorum_ = leader;
  return Outcome::answered;
}

void MetadataFetcher::append(const FetchResponse::Partition& result) {
  Log& log = log_.log();
  if (!result.records.empty()) {
    const std::lock_guard lock(log.mutex());
    log_.disk().access();
    // As in Kafka, damaged records are simply asked for again.
    if (log.append_as_follower(result.records, quorum_.leader_epoch).error != ErrorCode::none) {
      back_off(Outcome::refused);
    }
  }
  const Offset committed = std::min(log.end_offset(), result.high_watermark);
  if (committed <= high_watermark_) return;
  high_watermark_ = committed;
  log.update_high_watermark(committed);
  caught_up_ = caught_up_ || committed == result.high_watermark;
  on_progress_();
}

void MetadataFetcher::truncate(FetchResponse::DivergingEpoch divergence) {
  Log& log = log_.log();
  if (divergence.end_offset < std::max(high_watermark_, log.start_offset())) {
    context_.process.exit(sim::ExitReason::halted, "the controller has lost metadata that was committed");
  }
  const EpochEnd own = log_.end_of_epoch(divergence.epoch);
  const std::lock_guard lock(log.mutex());
  log_.disk().access();
  log.truncate_to(own.epoch == divergence.epoch ? std::min(own.end_offset, divergence.end_offset)
                                                : own.end_offset);
}

void MetadataFetcher::back_off(Outcome outcome) {
  const sim::Duration retry_backoff =
      std::max<sim::Duration>(context_.config.controller_quorum_retry_backoff, std::chrono::milliseconds(1));
  if (outcome != Outcome::unreachable) {
    reconnect_backoff_ = first_reconnect_backoff;
    if (outcome == Outcome::refused) context_.process.sleep(retry_backoff);
    return;
  }
  const sim::Duration spread = reconnect_backoff_ / 5;
  const sim::Duration delay = jitter_.between(reconnect_backoff_ - spread, reconnect_backoff_ + spread);
  reconnect_backoff_ = std::min(reconnect_backoff_ * 2, max_reconnect_backoff);
  context_.process.sleep(std::max(retry_backoff, std::min(delay, max_reconnect_backoff)));
}

}  // namespace ksim
