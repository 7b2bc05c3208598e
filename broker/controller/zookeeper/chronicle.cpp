#include "broker/controller/zookeeper/chronicle.hpp"

#include <algorithm>

#include "broker/events/zookeeper_events.hpp"
#include "broker/log/checkpoint_file.hpp"

namespace ksim {

ZkChronicle::ZkChronicle(sim::Simulation& simulation, BrokerConfig config)
    : simulation_(simulation), config_(std::move(config)), teller_(simulation, [this] { tell_pending(); }) {}

void ZkChronicle::on_commit(sim::HostId leader, std::span<const ZkTransaction> history) {
  const auto agrees = [&](std::size_t index) {
    return committed_[index] == std::pair(history[index].zxid, history[index].time_ns);
  };
  std::size_t shared = std::min(history.size(), committed_.size());
  if (shared > 0 && !agrees(shared - 1)) {
    while (shared > 0 && !agrees(shared - 1)) --shared;
    survivors_ = shared;
    committed_.clear();
    pending_.clear();
  }
  for (std::size_t index = committed_.size(); index < history.size(); ++index) {
    committed_.emplace_back(history[index].zxid, history[index].time_ns);
    pending_.push_back(history[index]);
  }
  leader_ = leader;
  teller_.arm_no_later_than(simulation_.now());
}

template <class Event>
void ZkChronicle::emit(const Event& event) {
  if (muted_) return;
  batch_open_ = true;
  simulation_.emit(leader_, event);
}

void ZkChronicle::tell_pending() {
  if (survivors_) tell_loss(*std::exchange(survivors_, std::nullopt));
  while (!pending_.empty()) tell_next();
}

void ZkChronicle::tell_next() {
  const ZkTransaction transaction = std::move(pending_.front());
  pending_.pop_front();
  for (const ZkTree::Change& change : tree_.apply(transaction).changes) {
    if (change.change != ZkChange::children) tell(transaction, change);
  }
  if (!muted_ && std::exchange(batch_open_, false)) simulation_.emit(leader_, MetadataCommitted{++batches_});
}

// Goes through the surviving transactions again in silence, and then tells where that leaves everything. The
// next transaction, which revealed the loss, closes the batch.
void ZkChronicle::tell_loss(std::size_t survivors) {
  lost_history_ = true;
  emit(ZkHistoryLost{});
  const auto brokers = std::exchange(registered_, {});
  const auto topics = std::exchange(topics_, {});
  tree_ = {};
  image_ = {};
  for (muted_ = true; survivors > 0; --survivors) tell_next();
  muted_ = false;

  for (const auto& [broker, epoch] : brokers) {
    if (!registered_.contains(broker))
      emit(BrokerCommitted{broker, epoch, true, false, BrokerChange::znode_closed});
  }
  for (const auto& [broker, epoch] : registered_)
    emit(BrokerCommitted{broker, epoch, false, false, BrokerChange::znode_created});
  for (const auto& [name, topic] : topics) {
    for (std::size_t at = 0; at < topic.states.size(); ++at) {
      const auto index = static_cast<std::int32_t>(at);
      const std::optional<znode::State>& last = topic.states[at];
      if (topics_.contains(name) && tree_.find(znode::state(name, index)) != nullptr) {
        tell_partition(name, index, false);
      } else if (last) {
        emit(PartitionCommitted{.partition = {topic.layout.id, index},
                                .leader_epoch = last->leader_epoch,
                                .replicas = as_span(topic.layout.partitions[at].replicas),
                                .reason = ChangeReason::broker_gone});
      }
    }
  }
}

void ZkChronicle::tell(const ZkTransaction& transaction, const ZkTree::Change& change) {
  const std::string& path = change.path;
  const ZkAnswer node = tree_.answer({ZkLook::data, path});
  const bool exists = node.code == ZkCode::ok;
  if (path == znode::controller) {
    emit(ZkControllerChanged{znode::controller_in(node)});
  } else if (const auto id = znode::below(znode::brokers, path)) {
    tell_broker(transaction, broker_resource(*id), node);
  } else if (!exists) {
    return;
  } else if (znode::below(znode::topic_settings, path) || znode::below(znode::broker_settings, path)) {
    tell_settings(path, znode::decode_settings(node));
  } else if (const auto doomed = znode::below(znode::deletions, path); doomed && topics_.contains(*doomed)) {
    // The mark cannot be taken back, though the znodes stay until every replica is gone.
    const Uuid topic = topics_.extract(topics_.find(*doomed)).mapped().layout.id;
    image_.apply(RemoveTopicRecord{topic});
    emit(TopicDeleted{topic, *doomed});
  } else if (const auto rest = znode::below(znode::topics, path)) {
    const std::string name(rest->substr(0, rest->find('/')));
    if (name != *rest) {
      if (!path.ends_with("/state") || !topics_.contains(name)) return;
      const std::string_view index = rest->substr(0, rest->rfind('/'));
      tell_partition(name, parse_decimal<std::int32_t>(index.substr(index.rfind('/') + 1)).value_or(0),
                     false);
    } else if (const auto layout = znode::decode<znode::Topic>(node);
               layout && (change.change == ZkChange::created || topics_.contains(name))) {
      tell_topic(name, *layout);
    }
  }
}

void ZkChronicle::tell_broker(const ZkTransaction& transaction, BrokerId broker, const ZkAnswer& node) {
  if (node.code == ZkCode::ok) {
    const BrokerEpoch epoch = registered_[broker] = BrokerEpoch(node.created.value);
    return emit(BrokerCommitted{broker, epoch, false, false, BrokerChange::znode_created});
  }
  const bool expired = transaction.kind == ZkTransaction::Kind::expire_session;
  emit(BrokerCommitted{broker, registered_.extract(broker).mapped(), true, false,
                       expired ? BrokerChange::znode_expired : BrokerChange::znode_closed});
}

void ZkChronicle::tell_topic(const std::string& name, const znode::Topic& layout) {
  Topic& topic = topics_[name];
  const znode::Topic before = std::exchange(topic.layout, layout);
  const auto count = static_cast<std::int32_t>(layout.partitions.size());
  topic.states.resize(layout.partitions.size());
  if (before.partitions.empty()) {
    image_.apply(TopicRecord{name, layout.id});
    const std::string path = znode::child(znode::topic_settings, name);
    const Settings settings = znode::decode_settings(tree_.answer({ZkLook::data, path}));
    for (const ConfigRecord& record : znode::differences(path, {}, settings)) image_.apply(record);
    emit(TopicCreated{layout.id, name, count});
  } else if (count > std::ssize(before.partitions)) {
    emit(PartitionsAdded{layout.id, count});
  }
  for (std::size_t index = 0; index < std::min(before.partitions.size(), layout.partitions.size()); ++index) {
    if (before.partitions[index] != layout.partitions[index])
      tell_partition(name, static_cast<std::int32_t>(index), true);
  }
}

void ZkChronicle::tell_partition(const std::string& name, std::int32_t index, bool reassigned) {
  Topic& topic = topics_.at(name);
  const ZkAnswer node = tree_.answer({ZkLook::data, znode::state(name, index)});
  const std::optional<znode::State> state = znode::decode<znode::State>(node);
  if (!state || index >= std::ssize(topic.states)) return;
  const std::optional<znode::State> before =
      std::exchange(topic.states[static_cast<std::size_t>(index)], state);
  Election election = Election::none;
  if (before && state->leader.valid() && state->leader != before->leader) {
    election = contains(before->isr, state->leader) ? Election::from_isr : Election::unclean;
  }
  // A cancelled reassignment's replicas leave the assignment first, and the ISR afterwards.
  znode::Assignment assignment = topic.layout.partitions[static_cast<std::size_t>(index)];
  for (const BrokerId leaving : without_any(as_span(state->isr), assignment.replicas)) {
    assignment.replicas.push_back(leaving);
    assignment.removing.push_back(leaving);
  }
  const std::int32_t min_isr = image_.effective_config(*image_.topic(name), config_).min_insync_replicas;
  emit(PartitionCommitted{.partition = {topic.layout.id, index},
                          .leader = state->leader,
                          .leader_epoch = state->leader_epoch,
                          .partition_epoch = PartitionEpoch(node.version),
                          .replicas = as_span(assignment.replicas),
                          .isr = as_span(state->isr),
                          .min_isr = std::min(min_isr, static_cast<std::int32_t>(assignment.replicas.size())),
                          .election = election,
                          .reason = reassigned ? ChangeReason::reassignment : state->reason,
                          .broker = reassigned ? BrokerId() : state->about,
                          .adding = as_span(assignment.adding),
                          .removing = as_span(assignment.removing)});
}

void ZkChronicle::tell_settings(const std::string& path, const Settings& settings) {
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  const bool of_topic = znode::below(znode::topic_settings, path).has_value();
  const TopicImage* topic = of_topic ? image_.topic(name) : nullptr;
  if (of_topic && topic == nullptr) return;
  const BrokerId broker = of_topic ? BrokerId() : broker_resource(name);
  for (const ConfigRecord& record :
       znode::differences(path, of_topic ? topic->overrides : image_.broker_settings(broker), settings)) {
    image_.apply(record);
    emit(SettingCommitted{of_topic ? topic->id : Uuid{}, broker, record.name, record.value.value_or(""),
                          !record.value});
  }
}

}  // namespace ksim
