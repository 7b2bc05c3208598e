// How a follower finds out where its log parts from its leader's, in each era.

#include <mutex>

#include "broker/protocol/messages/list_offsets.hpp"
#include "broker/protocol/messages/offset_for_leader_epoch.hpp"
#include "broker/replication/replica_fetcher.hpp"

namespace ksim {

void ReplicaFetcher::begin_following(const FollowingPtr& following) {
  const Log& log = following->partition->log();
  const bool has_epochs = protocol_ != TruncationProtocol::to_high_watermark && log.latest_epoch().valid();
  if (has_epochs ? protocol_ == TruncationProtocol::in_fetch : log.high_watermark() == log.end_offset()) {
    return ask_for(*following);
  }
  following->truncating = true;
  following->fetch_offset = log.high_watermark();
  if (protocol_ != TruncationProtocol::to_high_watermark) return truncating_.push_back(following);
  // At once, however long the fetcher may be held up.
  truncate(*following, log.high_watermark(), TruncationReason::no_epoch_history);
  resume_fetching(*following);
}

void ReplicaFetcher::truncate_newcomers() {
  std::vector<FollowingPtr> with_epochs;
  for (const FollowingPtr& following : std::exchange(truncating_, {})) {
    if (!following->current) continue;
    if (following->partition->log().latest_epoch().valid()) {
      with_epochs.push_back(following);
    } else {
      truncate(*following, following->fetch_offset, TruncationReason::no_epoch_history);
      resume_fetching(*following);
    }
  }
  if (!with_epochs.empty()) ask_epoch_ends(with_epochs);
}

void ReplicaFetcher::ask_epoch_ends(const std::vector<FollowingPtr>& asked) {
  auto request = make_packet<OffsetForLeaderEpochRequest>();
  request->body.replica_id = context_.self;
  auto& topics = request->body.topics;
  for (const FollowingPtr& following : asked) {
    const Partition& partition = *following->partition;
    if (topics.empty() || topics.back().topic != partition.topic()) topics.push_back({partition.topic()});
    topics.back().partitions.push_back(
        {partition.id().index, epoch_to_send(*following), partition.log().latest_epoch()});
  }
  const auto response = channel_.call(std::move(request));
  if (response == nullptr) {
    session_.fail();
    for (const FollowingPtr& following : asked) delay(following);
    return;
  }
  // The answers come in the order of the questions.
  auto following = asked.begin();
  for (const OffsetForLeaderEpochResponse::Topic& topic : response->body.topics) {
    for (const OffsetForLeaderEpochResponse::Partition& answer : topic.partitions) {
      if (answer.error_code == ErrorCode::none) {
        on_epoch_end(*following++, {answer.leader_epoch, answer.end_offset});
      } else {
        on_error(*following++, answer.error_code);
      }
    }
  }
}

void ReplicaFetcher::on_epoch_end(const FollowingPtr& following, const EpochEnd& leader_end) {
  if (!leader_end.end_offset.valid()) {
    truncate(*following, following->fetch_offset, TruncationReason::epoch_unknown_to_leader);
    return resume_fetching(*following);
  }
  const Log& log = following->partition->log();
  std::optional<EpochEnd> own_end;
  if (protocol_ != TruncationProtocol::ask_offset) own_end = log.end_offset_for_epoch(leader_end.epoch);
  truncate(*following, truncation_target(leader_end, own_end, log.end_offset()),
           TruncationReason::epoch_ended);
  if (own_end && own_end->epoch != leader_end.epoch) {
    truncating_.push_back(following);
  } else {
    resume_fetching(*following);
  }
}

void ReplicaFetcher::resume_fetching(Following& following) {
  following.truncating = false;
  ask_for(following);
}

void ReplicaFetcher::on_divergence(Following& following, const FetchResponse::Partition& fetched) {
  Log& log = following.partition->log();
  if (!has_.truncates_before_hw && log.update_high_watermark(fetched.high_watermark)) {
    to_notify_.push_back(following.partition);
  }
  const EpochEnd leader_end{fetched.diverging_epoch.epoch, fetched.diverging_epoch.end_offset};
  truncate(following,
           truncation_target(leader_end, log.end_offset_for_epoch(leader_end.epoch), log.end_offset()),
           TruncationReason::diverged);
}

void ReplicaFetcher::truncate(Following& following, Offset target, TruncationReason reason) {
  Log& log = following.partition->log();
  const std::lock_guard lock(log.mutex());
  context_.disk.access();
  if (!following.current) return;
  context_.process.emit(TruncationDecided{log.id(), leader_, following.leader_epoch, target, reason});
  if (reason == TruncationReason::before_leader_start || reason == TruncationReason::out_of_range) {
    context_.logs.truncate_fully_and_start_at(log, target);
  } else {
    context_.logs.truncate_to(log, target);
  }
  following.fetch_offset = target;
  following.last_fetched_epoch = log.latest_epoch();
  context_.process.emit(PointReached{Point::after_truncation, log.id()});
  ask_for(following);
}

void ReplicaFetcher::recover_from_out_of_range(const FollowingPtr& following) {
  const Offset own_end = following->partition->log().end_offset();
  const std::optional<Offset> leader_end = ask_offset(following, ListOffsetsRequest::latest_timestamp);
  if (!leader_end) return;
  if (*leader_end < own_end) {
    if (following->current && !has_.truncates_when_out_of_range &&
        !following->partition->log().config().unclean_leader_election_enable) {
      constexpr std::string_view cause =
          "its log is longer than its leader's, and without unclean elections it may not truncate";
      if (!has_.out_of_range_exits_cleanly) context_.process.exit(sim::ExitReason::halted, cause);
      dead_ = true;
      return context_.shut_down_for(cause);
    }
    return truncate(*following, *leader_end, TruncationReason::beyond_leader_end);
  }

  const std::optional<Offset> leader_start = ask_offset(following, ListOffsetsRequest::earliest_timestamp);
  if (!leader_start) return;
  if (*leader_start > own_end)
    return truncate(*following, *leader_start, TruncationReason::before_leader_start);
  if (!has_.out_of_range_keeps_log)
    return truncate(*following, *leader_start, TruncationReason::out_of_range);
  following->fetch_offset = own_end;
  following->last_fetched_epoch = following->partition->log().latest_epoch();
  ask_for(*following);
}

std::optional<Offset> ReplicaFetcher::ask_offset(const FollowingPtr& following, Timestamp which) {
  auto request = make_packet<ListOffsetsRequest>();
  request->body.replica_id = context_.self;
  request->body.topics.push_back({following->partition->topic(),
                                  {{following->partition->id().index, epoch_to_send(*following), which}}});
  const auto response = channel_.call(std::move(request));
  const ErrorCode error = response != nullptr ? response->body.topics.at(0).partitions.at(0).error_code
                                              : ErrorCode::network_exception;
  if (error == ErrorCode::none) return response->body.topics[0].partitions[0].offset;
  on_error(following, error);
  return std::nullopt;
}

}  // namespace ksim
