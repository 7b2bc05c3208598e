#include "broker/replication/replica_fetcher.hpp"

#include <algorithm>
#include <mutex>

#include "broker/protocol/messages/list_offsets.hpp"
#include "broker/replication/truncation.hpp"

namespace ksim {

ReplicaFetcher::ReplicaFetcher(ReplicaContext& context, BrokerId leader, sim::HostId leader_host)
    : context_(context),
      leader_(leader),
      channel_(context.process, context.network, leader_host,
               {context.config.request_timeout, context.config.socket_connection_setup_timeout,
                std::min(context.config.socket_connection_setup_timeout_max,
                         context.config.replica_socket_timeout)}),
      work_added_(context.process) {}

void ReplicaFetcher::add(const std::shared_ptr<Partition>& partition) {
  const Log& log = partition->log();
  auto following = std::make_shared<Following>(
      Following{partition, partition->leader_epoch(), log.end_offset(), log.latest_epoch()});
  if (following->last_fetched_epoch.valid() || log.high_watermark() == log.end_offset()) {
    ask_for(*following);
  } else {
    without_epoch_history_.push_back(following);
  }
  partitions_[partition->id()] = std::move(following);
  work_added_.notify();
  if (!std::exchange(running_, true)) context_.process.spawn([this] { run(); });
}

void ReplicaFetcher::remove(const PartitionId& id) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  found->second->current = false;
  partitions_.erase(found);
  session_.remove(id);
}

void ReplicaFetcher::refresh(const PartitionId& id) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end() && session_.asked(id) != nullptr) ask_for(*found->second);
}

void ReplicaFetcher::retire_if_idle() {
  if (!partitions_.empty() || !running_) return;
  retired_ = true;
  delays_.clear();
  channel_.close();
  work_added_.notify();
}

void ReplicaFetcher::run() {
  try {
    while (!partitions_.empty() || !retired_) {
      if (std::exchange(retired_, false)) session_.fail();
      admit_waiting();
      if (session_.empty()) {
        work_added_.wait_until(context_.process.now() + context_.config.replica_fetch_backoff);
      } else {
        fetch();
      }
    }
  } catch (const sim::IoError& error) {
    halt_on_disk_failure(context_.process, error);
  }
  running_ = false;
}

void ReplicaFetcher::admit_waiting() {
  while (!without_epoch_history_.empty()) {
    for (const FollowingPtr& following : std::exchange(without_epoch_history_, {})) {
      truncate(*following, following->partition->log().high_watermark(), TruncationReason::no_epoch_history);
    }
  }
  for (; !delays_.empty() && delays_.front().until <= context_.process.now(); delays_.pop_front()) {
    delays_.front().following->delayed = false;
    ask_for(*delays_.front().following);
  }
}

void ReplicaFetcher::ask_for(const Following& following) {
  if (!following.current || following.delayed) return;
  const PartitionId id = following.partition->id();
  session_.set(id.topic, {.partition = id.index,
                          .current_leader_epoch = following.leader_epoch,
                          .fetch_offset = following.fetch_offset,
                          .last_fetched_epoch = following.last_fetched_epoch,
                          .log_start_offset = following.partition->log().start_offset(),
                          .partition_max_bytes = context_.config.replica_fetch_max_bytes});
}

void ReplicaFetcher::fetch() {
  auto request = make_packet<FetchRequest>();
  request->body.replica_state = {context_.self, context_.coordinator.broker_epoch()};
  request->body.max_wait_ms =
      static_cast<std::int32_t>(sim::to_millis(context_.config.replica_fetch_wait_max));
  request->body.min_bytes = context_.config.replica_fetch_min_bytes;
  request->body.max_bytes = context_.config.replica_fetch_response_max_bytes;
  session_.build(request->body);

  const auto response = channel_.call(std::move(request));
  if (response == nullptr) {
    session_.fail();
    if (!retired_) delay_all();
    return;
  }
  if (!session_.accept(response->body)) return;

  for (const FetchResponse::Topic& topic : response->body.responses) {
    for (const FetchResponse::Partition& fetched : topic.partitions) {
      const auto found = partitions_.find({topic.topic_id, fetched.partition_index});
      // A copy, since the table can change while an append blocks.
      if (found != partitions_.end()) process(FollowingPtr(found->second), fetched);
    }
  }
  for (const auto& partition : to_notify_) partition->notify_watchers();
  to_notify_.clear();
}

void ReplicaFetcher::process(const FollowingPtr& following, const FetchResponse::Partition& fetched) {
  // The answer to an earlier offset or epoch says nothing about the log as it is now.
  const FetchRequest::Partition* asked = session_.asked(following->partition->id());
  if (asked == nullptr || asked->fetch_offset != following->fetch_offset ||
      asked->current_leader_epoch != following->leader_epoch) {
    return;
  }
  if (fetched.error_code == ErrorCode::offset_out_of_range) {
    recover_from_out_of_range(following);
  } else if (fetched.error_code != ErrorCode::none) {
    on_error(following, fetched.error_code);
  } else if (fetched.diverging_epoch.epoch.valid()) {
    const Log& log = following->partition->log();
    const EpochEnd leader_end{fetched.diverging_epoch.epoch, fetched.diverging_epoch.end_offset};
    truncate(*following,
             truncation_target(leader_end, log.end_offset_for_epoch(leader_end.epoch), log.end_offset()),
             TruncationReason::diverged);
  } else {
    append(following, fetched);
  }
}

void ReplicaFetcher::append(const FollowingPtr& following, const FetchResponse::Partition& fetched) {
  Log& log = following->partition->log();
  const PartitionId id = log.id();
  const std::lock_guard lock(log.mutex());
  if (!fetched.records.empty()) context_.disk.access();
  if (!following->current) return;
  if (following->fetch_offset != log.end_offset())
    return give_up(*following, ErrorCode::unknown_server_error);
  if (!std::exchange(following->reconciled, true)) {
    context_.process.emit(FollowerReconciled{id, leader_, following->leader_epoch, log.end_offset()});
  }

  AppendResult appended;
  if (!fetched.records.empty()) appended = log.append_as_follower(fetched.records, following->leader_epoch);
  // After DeleteRecords the leader's log can start inside a batch, which an empty follower must take whole.
  if (appended.error == ErrorCode::offset_out_of_range && log.start_offset() == log.end_offset() &&
      appended.last_offset >= log.end_offset()) {
    context_.logs.truncate_fully_and_start_at(log, appended.first_offset);
    appended = log.append_as_follower(fetched.records, following->leader_epoch);
  }
  if (appended.error == ErrorCode::corrupt_message) return delay(following);
  if (appended.error != ErrorCode::none) return give_up(*following, appended.error);

  if (log.update_high_watermark(fetched.high_watermark) && following->partition->is_watched()) {
    to_notify_.push_back(following->partition);
  }
  if (fetched.log_start_offset > log.high_watermark())
    return give_up(*following, ErrorCode::offset_out_of_range);
  const bool start_moved = log.raise_start_offset(fetched.log_start_offset, LogStartReason::leader);
  if (appended.bytes > 0) {
    following->fetch_offset = log.end_offset();
    following->last_fetched_epoch = appended.last_leader_epoch;
    context_.process.emit(PointReached{Point::after_follower_append, id});
  }
  if (appended.bytes > 0 || start_moved) ask_for(*following);
}

void ReplicaFetcher::truncate(Following& following, Offset target, TruncationReason reason) {
  Log& log = following.partition->log();
  const std::lock_guard lock(log.mutex());
  context_.disk.access();
  if (!following.current) return;
  context_.process.emit(TruncationDecided{log.id(), leader_, following.leader_epoch, target, reason});
  if (reason == TruncationReason::before_leader_start) {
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
  if (*leader_end < own_end) return truncate(*following, *leader_end, TruncationReason::beyond_leader_end);

  const std::optional<Offset> leader_start = ask_offset(following, ListOffsetsRequest::earliest_timestamp);
  if (!leader_start) return;
  if (*leader_start > own_end)
    return truncate(*following, *leader_start, TruncationReason::before_leader_start);
  following->fetch_offset = own_end;
  following->last_fetched_epoch = following->partition->log().latest_epoch();
  ask_for(*following);
}

std::optional<Offset> ReplicaFetcher::ask_offset(const FollowingPtr& following, Timestamp which) {
  auto request = make_packet<ListOffsetsRequest>();
  request->body.replica_id = context_.self;
  request->body.topics.push_back(
      {following->partition->topic(), {{following->partition->id().index, following->leader_epoch, which}}});
  const auto response = channel_.call(std::move(request));
  const ErrorCode error = response != nullptr ? response->body.topics.at(0).partitions.at(0).error_code
                                              : ErrorCode::network_exception;
  if (error == ErrorCode::none) return response->body.topics[0].partitions[0].offset;
  on_error(following, error);
  return std::nullopt;
}

void ReplicaFetcher::on_error(const FollowingPtr& following, ErrorCode error) {
  if (error == ErrorCode::fenced_leader_epoch) {
    give_up(*following, error);
  } else {
    delay(following);
  }
}

void ReplicaFetcher::give_up(Following& following, ErrorCode error) {
  if (!following.current) return;
  const PartitionId id = following.partition->id();
  remove(id);
  context_.process.emit(FollowerStopped{id, error});
}

void ReplicaFetcher::delay(const FollowingPtr& following) {
  if (!following->current || std::exchange(following->delayed, true)) return;
  session_.remove(following->partition->id());
  delays_.push_back({context_.process.now() + context_.config.replica_fetch_backoff, following});
}

void ReplicaFetcher::delay_all() {
  std::vector<PartitionId> ids;
  ids.reserve(partitions_.size());
  for (const auto& [id, following] : partitions_) ids.push_back(id);
  std::ranges::sort(ids);
  for (const PartitionId& id : ids) delay(partitions_.at(id));
}

}  // namespace ksim
