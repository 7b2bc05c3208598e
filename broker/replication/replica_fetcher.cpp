#include "broker/replication/replica_fetcher.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

namespace ksim {

ReplicaFetcher::ReplicaFetcher(ReplicaContext& context, BrokerId leader, sim::HostId leader_host)
    : context_(context),
      has_(context.config.has),
      protocol_(truncation_protocol(has_)),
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
  partitions_[partition->id()] = following;
  refresh_throttle(partition->id());
  begin_following(following);
  work_added_.notify();
  if (!std::exchange(running_, true)) context_.process.spawn([this] { run(); });
}

void ReplicaFetcher::carry_on(const PartitionId& id) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  found->second->leader_epoch = found->second->partition->leader_epoch();
  found->second->reconciled = false;
}

void ReplicaFetcher::remove(const PartitionId& id) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  found->second->current = false;
  partitions_.erase(found);
  with_quota_.erase(id);
  session_.remove(id);
}

void ReplicaFetcher::refresh(const PartitionId& id) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end() && session_.asked(id) != nullptr) ask_for(*found->second);
}

void ReplicaFetcher::refresh_throttle(const PartitionId& id) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end() && found->second->partition->follower_quota() != nullptr)
    with_quota_[id] = found->second;
}

void ReplicaFetcher::retire_if_idle() {
  if (!partitions_.empty() || !running_) return;
  retired_ = true;
  dead_ = false;
  delays_.clear();
  channel_.close();
  work_added_.notify();
}

void ReplicaFetcher::run() {
  try {
    while (!partitions_.empty() || !retired_) {
      if (std::exchange(retired_, false)) session_.fail();
      if (dead_) {
        work_added_.wait();
        continue;
      }
      admit_waiting();
      if (retired_) continue;
      if (session_.empty()) {
        work_added_.wait_until(after_backoff());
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
  for (; !delays_.empty() && delays_.front().until <= context_.process.now(); delays_.pop_front()) {
    const FollowingPtr& following = delays_.front().following;
    following->delayed = false;
    if (following->truncating) truncating_.push_back(following);
    ask_for(*following);
  }
  while (!truncating_.empty()) truncate_newcomers();
  if (!with_quota_.empty()) apply_quota();
}

void ReplicaFetcher::apply_quota() {
  for (auto next = with_quota_.begin(); next != with_quota_.end();) {
    Following& following = *next->second;
    ReplicationQuota* quota = following.partition->follower_quota();
    following.throttled =
        quota != nullptr && !following.in_sync.value_or(false) && quota->exceeded(context_.process.now());
    if (following.throttled) session_.remove(next->first);
    ask_for(following);
    next = quota == nullptr ? with_quota_.erase(next) : std::next(next);
  }
}

void ReplicaFetcher::ask_for(const Following& following) {
  if (!following.current || following.delayed || following.truncating || following.throttled) return;
  const PartitionId id = following.partition->id();
  const bool names_epoch = protocol_ == TruncationProtocol::in_fetch;
  session_.set(id.topic, {.partition = id.index,
                          .current_leader_epoch = epoch_to_send(following),
                          .fetch_offset = following.fetch_offset,
                          .last_fetched_epoch = names_epoch ? following.last_fetched_epoch : LeaderEpoch{},
                          .log_start_offset = following.partition->log().start_offset(),
                          .partition_max_bytes = context_.config.replica_fetch_max_bytes});
}

void ReplicaFetcher::fetch() {
  auto request = make_packet<FetchRequest>();
  request->body.replica_state = {
      context_.self, has_.isr_broker_epochs ? context_.coordinator.broker_epoch() : BrokerEpoch{}};
  request->body.max_wait_ms =
      static_cast<std::int32_t>(sim::to_millis(context_.config.replica_fetch_wait_max));
  request->body.min_bytes = context_.config.replica_fetch_min_bytes;
  request->body.max_bytes = context_.config.replica_fetch_response_max_bytes;
  session_.build(request->body);
  if (!has_.fetch_sessions) request->body.session_epoch = FetchSessionClient::sessionless_epoch;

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
      if (found != partitions_.end() && !dead_) process(FollowingPtr(found->second), fetched);
    }
  }
  for (const auto& partition : to_notify_) partition->notify_watchers();
  to_notify_.clear();
}

void ReplicaFetcher::process(const FollowingPtr& following, const FetchResponse::Partition& fetched) {
  // The answer to an earlier offset or epoch says nothing about the log as it is now.
  const FetchRequest::Partition* asked = session_.asked(following->partition->id());
  if (asked == nullptr || asked->fetch_offset != following->fetch_offset || following->truncating) return;
  const bool outdated = asked->current_leader_epoch != epoch_to_send(*following);
  if (outdated && (has_.replies_checked_by_epoch || fetched.error_code == ErrorCode::fenced_leader_epoch))
    return;
  if (fetched.error_code == ErrorCode::offset_out_of_range) {
    recover_from_out_of_range(following);
  } else if (fetched.error_code != ErrorCode::none) {
    on_error(following, fetched.error_code);
  } else if (fetched.diverging_epoch.epoch.valid()) {
    on_divergence(*following, fetched);
  } else {
    append(following, fetched, outdated);
  }
}

void ReplicaFetcher::append(const FollowingPtr& following, const FetchResponse::Partition& fetched,
                            bool outdated) {
  Log& log = following->partition->log();
  const PartitionId id = log.id();
  const std::lock_guard lock(log.mutex());
  if (!fetched.records.empty()) context_.disk.access();
  if (!following->current) return;
  if (following->fetch_offset != log.end_offset()) return fail(*following, ErrorCode::unknown_server_error);
  if (!outdated && !std::exchange(following->reconciled, true)) {
    context_.process.emit(FollowerReconciled{id, leader_, following->leader_epoch, log.end_offset()});
  }

  const LeaderEpoch newest = has_.replies_checked_by_epoch && has_.fetch_fencing
                                 ? following->leader_epoch
                                 : LeaderEpoch{std::numeric_limits<std::int32_t>::max()};
  AppendResult appended;
  if (!fetched.records.empty()) appended = log.append_as_follower(fetched.records, newest);
  // After DeleteRecords the leader's log can start inside a batch, which an empty follower must take whole.
  if (appended.error == ErrorCode::offset_out_of_range && log.start_offset() == log.end_offset() &&
      appended.last_offset >= log.end_offset()) {
    context_.logs.truncate_fully_and_start_at(log, appended.first_offset);
    appended = log.append_as_follower(fetched.records, newest);
  }
  if (appended.error == ErrorCode::corrupt_message) return delay(following);
  if (appended.error != ErrorCode::none) return fail(*following, appended.error);

  if (log.update_high_watermark(fetched.high_watermark) && following->partition->is_watched()) {
    to_notify_.push_back(following->partition);
  }
  const Offset leader_start = has_.log_start_replicated ? fetched.log_start_offset : Offset{};
  if (leader_start > log.high_watermark()) return fail(*following, ErrorCode::offset_out_of_range);
  const bool start_moved = log.raise_start_offset(leader_start, LogStartReason::leader);
  if (ReplicationQuota* quota = following->partition->follower_quota())
    quota->record(appended.bytes, context_.process.now());
  if (appended.bytes > 0 || !following->in_sync)
    following->in_sync = log.end_offset() >= fetched.high_watermark;
  if (appended.bytes > 0) {
    following->fetch_offset = log.end_offset();
    following->last_fetched_epoch = appended.last_leader_epoch;
    context_.process.emit(PointReached{Point::after_follower_append, id});
  }
  if (appended.bytes > 0 || start_moved) ask_for(*following);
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

void ReplicaFetcher::fail(Following& following, ErrorCode error) {
  if (has_.fetcher_survives_failure) return give_up(following, error);
  dead_ = true;
  context_.process.emit(FetcherDied{following.partition->id(), leader_, error});
}

// With no backoff Kafka's thread spins, which takes time too.
sim::Time ReplicaFetcher::after_backoff() const {
  return context_.process.now() +
         std::max<sim::Duration>(context_.config.replica_fetch_backoff, std::chrono::milliseconds(1));
}

void ReplicaFetcher::delay(const FollowingPtr& following) {
  if (!following->current || std::exchange(following->delayed, true)) return;
  session_.remove(following->partition->id());
  delays_.push_back({after_backoff(), following});
}

void ReplicaFetcher::delay_all() {
  std::vector<PartitionId> ids;
  ids.reserve(partitions_.size());
  for (const auto& [id, following] : partitions_) ids.push_back(id);
  std::ranges::sort(ids);
  for (const PartitionId& id : ids) {
    if (const FollowingPtr& following = partitions_.at(id); !following->truncating) delay(following);
  }
}

}  // namespace ksim
