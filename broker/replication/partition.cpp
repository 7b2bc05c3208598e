#include "broker/replication/partition.hpp"

#include <mutex>

#include "broker/events/replication_events.hpp"
#include "broker/replication/truncation.hpp"

namespace ksim {

Partition::Partition(ReplicaContext& context, std::string topic, std::shared_ptr<Log> log)
    : context_(context),
      log_(std::move(log)),
      id_(log_->id()),
      following_since_(context.process.now()),
      topic_(std::move(topic)) {}

void Partition::apply(const PartitionState& state) {
  {
    const std::lock_guard lock(log_->mutex());
    // The reply to an ISR proposal can overtake the metadata.
    if (state.partition_epoch < partition_epoch_) return;
    catch_up_watchers();
    const bool new_epoch = state.leader_epoch > leader_epoch_;
    leader_ = state.leader;
    leader_epoch_ = state.leader_epoch;
    partition_epoch_ = state.partition_epoch;
    replicas_.assign(state.replicas.begin(), state.replicas.end());

    if (leader_ != context_.self) {
      if (is_leader()) following_since_ = context_.process.now();
      leadership_.reset();
    } else {
      if (!is_leader()) leadership_.emplace(context_.self, context_.coordinator.image(), context_.config);
      leadership_->assign(as_span(state.replicas), as_span(state.isr));
      if (new_epoch) leadership_->begin_epoch(log_->end_offset(), context_.process.now(), following_since_);
    }
    end_isr_write();
    announce_state(as_span(state.isr));

    if (is_leader()) {
      if (new_epoch && context_.config.has.epoch_entry_on_election)
        log_->assign_epoch(leader_epoch_, log_->end_offset());
      advance_high_watermark();
    }
  }
  notify_watchers();
}

void Partition::unhost() {
  const std::lock_guard lock(log_->mutex());
  hosted_ = false;
  leadership_.reset();
  end_isr_write();
  notify_watchers();
}

void Partition::announce_state(BrokerSpan isr) {
  context_.process.emit(
      ReplicaStateApplied{id_, leader_, leader_epoch_, partition_epoch_, as_span(replicas_), isr});
}

void Partition::notify_watchers() {
  // A watcher may remove itself and others, so each is put back before it is called.
  sim::ListNode waiting;
  waiting.take_all(watchers_);
  while (waiting.linked()) {
    auto& watcher = static_cast<PartitionWatcher&>(*waiting.next());
    watcher.unlink();
    watchers_.push_back(watcher);
    watcher.partition_changed();
  }
}

void Partition::catch_up_watchers() {
  for (sim::ListNode* node = watchers_.next(); node != &watchers_; node = node->next()) {
    static_cast<PartitionWatcher*>(node)->catch_up();
  }
}

AppendResult Partition::append_as_leader(const sim::ByteChain& records, bool needs_whole_isr) {
  if (!context_.config.has.alter_partition) [[unlikely]]
    await_isr_write();
  const std::lock_guard lock(log_->mutex());
  if (is_leader()) context_.disk.access();
  if (!is_leader()) return {.error = ErrorCode::not_leader_or_follower};
  if (needs_whole_isr &&
      leadership_->isr().size() < leadership_->effective_min_isr(log_->config().min_insync_replicas)) {
    return {.error = ErrorCode::not_enough_replicas};
  }
  const AppendResult result = log_->append_as_leader(records, leader_epoch_);
  if (result.error == ErrorCode::none) advance_high_watermark();
  return result;
}

std::optional<ErrorCode> Partition::acknowledgement(Offset offset) const {
  if (!is_leader()) {
    const bool exists = hosted_ || context_.coordinator.image().partition(id_) != nullptr;
    return exists ? ErrorCode::not_leader_or_follower : ErrorCode::unknown_topic_or_partition;
  }
  if (log_->high_watermark() < offset) return std::nullopt;
  return leadership_->maximal_isr_size() >= leadership_->effective_min_isr(log_->config().min_insync_replicas)
             ? ErrorCode::none
             : ErrorCode::not_enough_replicas_after_append;
}

bool Partition::advance_high_watermark() {
  const LogPosition* candidate = leadership_->high_watermark_candidate(
      log_->end_position(), log_->config().min_insync_replicas, context_.process.now());
  return candidate != nullptr && log_->maybe_increment_high_watermark(*candidate);
}

void Partition::read(const Requester& fetcher, const FetchPosition& position, std::int64_t max_bytes,
                     bool min_one_batch, PartitionRead& result) {
  result.diverging.reset();
  result.high_watermark = log_->high_watermark();
  result.log_start = log_->start_offset();

  ErrorCode error = check(position.current_leader_epoch,
                          fetcher.is_follower() || !context_.config.has.fetch_from_followers);
  if (error == ErrorCode::none && fetcher.is_follower() && leadership_->follower(fetcher.broker) == nullptr) {
    error = ErrorCode::unknown_leader_epoch;
  }
  if (error == ErrorCode::none && position.last_fetched_epoch.valid()) {
    const std::optional<EpochEnd> end = log_->end_offset_for_epoch(position.last_fetched_epoch);
    if (!end || position.offset < result.log_start) {
      error = ErrorCode::offset_out_of_range;
    } else if (has_diverged(*end, position.last_fetched_epoch, position.offset)) {
      result.diverging = end;
    }
  }
  if (error != ErrorCode::none || result.diverging) [[unlikely]] {
    result.data = {.error = error};
    return;
  }
  const ReadLimit limit = fetcher.is_follower() ? ReadLimit::log_end : ReadLimit::high_watermark;
  result.data = log_->read(position.offset, max_bytes, limit, min_one_batch);
  if (throttles(fetcher)) [[unlikely]] {
    result.data.records.clear();
    result.data.bytes = 0;
  }
}

bool Partition::credit_follower(const Requester& fetcher, const FetchPosition& position,
                                PartitionRead& read) {
  if (leadership_->is_stale(fetcher.broker, fetcher.broker_epoch)) [[unlikely]] {
    read.data = {.error = ErrorCode::not_leader_or_follower};
    return false;
  }
  FollowerProgress& follower = *leadership_->follower(fetcher.broker);
  const bool end_moved = follower.log_end.offset != position.offset;
  const bool start_moved = std::exchange(follower.log_start, position.log_start) != position.log_start;
  follower.log_end = read.data.position;
  follower.log_end.offset = position.offset;
  follower.broker_epoch = fetcher.broker_epoch;
  follower.record_fetch(position.offset, log_->end_offset(), context_.process.now(), context_.config.has);
  if (start_moved) context_.process.emit(FollowerLogStartReported{id_, follower.id, follower.log_start});

  if (leadership_->may_join(follower, log_->high_watermark())) [[unlikely]] {
    leadership_->propose_expansion(follower.id);
    context_.process.emit(IsrExpansionProposed{id_, follower.id, position.offset, log_->high_watermark()});
    submit_proposal();
  }
  return (end_moved && advance_high_watermark()) || start_moved;
}

bool Partition::follower_is_at_rest(BrokerId follower, Offset offset) {
  return is_leader() && offset == log_->end_offset() && contains(leadership_->isr(), follower) &&
         (context_.config.has.fetch_fencing || leadership_->follower(follower)->log_end.offset == offset);
}

bool Partition::owes_high_watermark(BrokerId follower) {
  const FollowerProgress* progress = leadership_->follower(follower);
  return progress != nullptr && progress->high_watermark_sent < log_->high_watermark();
}

void Partition::note_high_watermark_sent(BrokerId follower, Offset high_watermark) {
  if (FollowerProgress* progress = leadership_->follower(follower))
    progress->high_watermark_sent = high_watermark;
}

void Partition::credit_fetches_at_rest(BrokerId follower, sim::Time time) {
  FollowerProgress* progress = is_leader() ? leadership_->follower(follower) : nullptr;
  if (progress != nullptr && time > progress->last_fetch) {
    progress->record_fetch(progress->log_end.offset, progress->log_end.offset, time, context_.config.has);
  }
}

void Partition::shrink_isr_if_lagging() {
  if (!is_leader() || !leadership_->may_shrink(log_->end_offset())) return;
  catch_up_watchers();
  const sim::Time now = context_.process.now();
  const BrokerList lagging = leadership_->out_of_sync(log_->end_offset(), now);
  if (lagging.empty()) return;
  leadership_->propose_shrink(lagging);
  for (const BrokerId id : lagging) {
    if (!contains(replicas_, id)) continue;
    const FollowerProgress& follower = *leadership_->follower(id);
    const sim::Time last_good =
        context_.config.has.isr_by_time ? follower.last_caught_up : follower.last_fetch;
    context_.process.emit(IsrShrinkProposed{id_, id, follower.log_end.offset, log_->end_offset(),
                                            now - last_good, context_.config.replica_lag_time_max});
  }
  submit_proposal();
}

void Partition::submit_proposal() {
  IsrProposal proposal{id_, leader_epoch_, partition_epoch_};
  for (const BrokerId member : leadership_->proposed_isr()) {
    // At the end of a reassignment under ZooKeeper, the ISR briefly has members that are no longer assigned.
    const FollowerProgress* follower = leadership_->follower(member);
    BrokerEpoch epoch = follower != nullptr ? follower->broker_epoch.value_or(BrokerEpoch{}) : BrokerEpoch{};
    if (member == context_.self) epoch = context_.coordinator.broker_epoch();
    proposal.isr.push_back({member, context_.config.has.isr_broker_epochs ? epoch : BrokerEpoch{}});
  }
  if (!context_.coordinator.propose_isr(proposal))
    on_isr_result(proposal, {ErrorCode::operation_not_attempted});
}

void Partition::await_isr_write() {
  while (is_leader() && leadership_->locked_by_isr_write()) {
    if (isr_written_ == nullptr) isr_written_ = std::make_unique<sim::Signal>(context_.process);
    isr_written_->wait();
  }
}

void Partition::end_isr_write() {
  if (isr_written_ != nullptr) isr_written_->notify();
}

void Partition::on_isr_result(const IsrProposal& proposal, const IsrResult& result) {
  const bool superseded = !is_leader() || leadership_->pending() == Leadership::Pending::nothing ||
                          proposal.leader_epoch != leader_epoch_ ||
                          proposal.partition_epoch != partition_epoch_;
  if (superseded) return;

  const Switches& has = context_.config.has;
  end_isr_write();
  if (!has.alter_partition && result.error != ErrorCode::none) {
    // It keeps its ISR and its stale version, with which the next attempt will fail too.
    leadership_->withdraw_proposal();
    context_.process.emit(IsrProposalRefused{id_, result.error});
    if (advance_high_watermark()) notify_watchers();
    return;
  }
  switch (result.error) {
    case ErrorCode::none:
      if (result.leader_epoch != leader_epoch_ || result.partition_epoch < partition_epoch_) return;
      catch_up_watchers();
      partition_epoch_ = result.partition_epoch;
      leadership_->commit(as_span(result.isr));
      announce_state(as_span(result.isr));
      if ((has.hw_follows_isr_change || !has.alter_partition) && advance_high_watermark()) notify_watchers();
      return;
    // Only these prove that the controller's ISR is still the one that we know.
    case ErrorCode::ineligible_replica:
    case ErrorCode::operation_not_attempted: leadership_->withdraw_proposal(); break;
    // Our state is out of date; the proposal stays pending until metadata replaces it.
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::unknown_topic_id:
    case ErrorCode::fenced_leader_epoch:
    case ErrorCode::invalid_update_version:
    case ErrorCode::invalid_request:
    case ErrorCode::new_leader_elected: break;
    default: context_.coordinator.propose_isr(proposal);
  }
  context_.process.emit(IsrProposalRefused{id_, result.error});
}

}  // namespace ksim
