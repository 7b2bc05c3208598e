#include "broker/controller/zookeeper/link/control_handler.hpp"

#include <algorithm>
#include <mutex>

#include "broker/events/zookeeper_events.hpp"

namespace ksim {
namespace {

PartitionState state_in(const ControlPartition& partition) {
  return {.replicas = ReplicaList(as_span(partition.replicas)),
          .isr = ReplicaList(as_span(partition.isr)),
          .leader = partition.leader,
          .leader_epoch = partition.leader_epoch,
          .partition_epoch = partition.partition_epoch};
}

}  // namespace

ControlHandler::ControlHandler(ZkBrokerContext& self, CoordinatorListener& listener)
    : self_(self), listener_(listener), changing_(self.process), updated_(self.process) {}

void ControlHandler::load() {
  const std::vector<std::string> notices = self_.children(znode::setting_changes);
  if (!notices.empty()) last_notice_ = notices.back();
  const std::vector<std::string> names = self_.read({ZkLook::children, znode::topics}).children;
  const std::vector<ZkAnswer> topics = self_.read_each(znode::topics, names);
  std::vector<std::string> paths{znode::settings_of(BrokerId()), znode::settings_of(self_.id)};
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto topic = znode::decode<znode::Topic>(topics[at]);
    if (!topic) continue;
    learn_topic(names[at], topic->id);
    paths.push_back(znode::child(znode::topic_settings, names[at]));
  }
  MetadataDelta delta;
  read_settings(paths, delta);
  listener_.on_metadata(self_.image, delta);
}

bool ControlHandler::follow_settings() {
  std::vector<std::string> notices = self_.children(znode::setting_changes);
  std::erase_if(notices, [this](const std::string& notice) { return notice <= last_notice_; });
  if (notices.empty()) return false;
  std::vector<std::string> paths;
  for (const ZkAnswer& notice : self_.read_each(znode::setting_changes, notices))
    paths.push_back(notice.data);
  const std::lock_guard lock(changing_);
  MetadataDelta delta;
  const bool unclean = read_settings(paths, delta);
  last_notice_ = notices.back();
  if (!stopped_ && !delta.empty()) listener_.on_metadata(self_.image, delta);
  return unclean;
}

bool ControlHandler::read_settings(const std::vector<std::string>& paths, MetadataDelta& delta) {
  std::vector<ZkQuery> queries;
  queries.reserve(paths.size());
  for (const std::string& path : paths) queries.push_back({ZkLook::data, path});
  const std::vector<ZkAnswer> answers = self_.zookeeper.read(std::move(queries));
  bool unclean = false;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    const Settings* before = nullptr;
    if (const auto broker = znode::below(znode::broker_settings, paths[at])) {
      before = &self_.image.broker_settings(broker_resource(*broker));
    } else if (const TopicImage* topic =
                   self_.image.topic(znode::below(znode::topic_settings, paths[at]).value_or(""))) {
      before = &topic->overrides;
      configured_.insert(topic->id);
    } else {
      continue;
    }
    for (const ConfigRecord& record :
         znode::differences(paths[at], *before, znode::decode_settings(answers[at]))) {
      self_.image.apply(record);
      delta.settings_changed = true;
      unclean = unclean || (record.name == "unclean.leader.election.enable" && record.value != "false");
    }
  }
  return unclean;
}

void ControlHandler::stop() {
  stopped_ = true;
  const std::lock_guard lock(changing_);
}

template <class Request>
ErrorCode ControlHandler::admit(const Request& request) {
  const ControlHeader& header = request.header;
  ErrorCode error = ErrorCode::none;
  if (stopped_) return ErrorCode::broker_not_available;
  if (header.controller_epoch < controller_epoch_) error = ErrorCode::stale_controller_epoch;
  if (self_.config.has.broker_epochs && header.broker_epoch.valid() && header.broker_epoch < self_.epoch) {
    error = ErrorCode::stale_broker_epoch;
  }
  if (error == ErrorCode::none) {
    controller_epoch_ = header.controller_epoch;
  } else {
    self_.process.emit(ControlRequestRefused{api_name(Request::api), header.controller_id, error});
  }
  return error;
}

void ControlHandler::learn_topic(const std::string& name, Uuid id) {
  const TopicImage* known = self_.image.topic(name);
  if (known != nullptr && known->id != id) self_.image.apply(RemoveTopicRecord{known->id});
  self_.image.apply(TopicRecord{name, id});
}

void ControlHandler::learn_brokers(const std::vector<NodeEndpoint>& live) {
  for (const BrokerImage& broker : self_.image.brokers()) {
    if (broker.fenced || std::ranges::count(live, broker.id, &NodeEndpoint::node_id) > 0) continue;
    self_.image.apply(BrokerRegistrationChangeRecord{broker.id, broker.epoch,
                                                     BrokerRegistrationChangeRecord::Fencing::fence});
  }
  for (const NodeEndpoint& broker : live) {
    const BrokerImage* known = self_.image.broker(broker.node_id);
    if (known != nullptr && !known->fenced) continue;
    self_.image.apply(RegisterBrokerRecord{
        .broker_id = broker.node_id,
        .end_points = {{.host = broker.host, .port = static_cast<std::uint16_t>(broker.port)}},
        .rack = broker.rack,
        .fenced = false});
  }
}

// A new log needs its topic's settings, so a broker that is cut off from ZooKeeper cannot take a new replica.
ErrorCode ControlHandler::handle(const LeaderAndIsrRequest& request) {
  const std::lock_guard lock(changing_);
  if (const ErrorCode error = admit(request); error != ErrorCode::none) return error;
  std::vector<std::string> unread;
  for (const ControlTopic& topic : request.topics) {
    learn_topic(topic.topic_name, topic.topic_id);
    if (!configured_.contains(topic.topic_id))
      unread.push_back(znode::child(znode::topic_settings, topic.topic_name));
  }
  MetadataDelta of_new_topics;
  if (!self_.persist([&] { read_settings(unread, of_new_topics); })) return ErrorCode::broker_not_available;
  for (const bool leaders : {true, false}) {
    for (const ControlTopic& topic : request.topics) {
      for (const ControlPartition& partition : topic.partitions) {
        if ((partition.leader == self_.id) != leaders) continue;
        const PartitionId id{topic.topic_id, partition.partition_index};
        if (leaders) appointed_in_.try_emplace(id, partition.controller_epoch);
        if (listener_.on_role(id, state_in(partition)) && leaders)
          appointed_in_[id] = partition.controller_epoch;
      }
    }
  }
  listener_.on_metadata(self_.image, {});
  return ErrorCode::none;
}

ErrorCode ControlHandler::handle(const UpdateMetadataRequest& request) {
  const std::lock_guard lock(changing_);
  if (const ErrorCode error = admit(request); error != ErrorCode::none) return error;
  self_.controller = request.header.controller_id;
  learn_brokers(request.live_brokers);
  for (const ControlTopic& topic : request.topics) {
    if (topic.partitions.front().leader == BrokerId(during_delete)) {
      self_.image.apply(RemoveTopicRecord{topic.topic_id});
      configured_.erase(topic.topic_id);
      for (const ControlPartition& each : topic.partitions)
        self_.process.emit(PartitionPushed{{topic.topic_id, each.partition_index}});
      continue;
    }
    learn_topic(topic.topic_name, topic.topic_id);
    for (const ControlPartition& each : topic.partitions) {
      const PartitionId id{topic.topic_id, each.partition_index};
      self_.image.put(id, state_in(each));
      self_.process.emit(PartitionPushed{id, each.leader, each.leader_epoch, each.partition_epoch,
                                         as_span(each.replicas), as_span(each.isr)});
    }
  }
  BrokerList live;
  for (const NodeEndpoint& broker : request.live_brokers) live.push_back(broker.node_id);
  updated_.notify();
  self_.process.emit(MetadataPushed{self_.controller, as_span(live)});
  return ErrorCode::none;
}

ErrorCode ControlHandler::handle(const StopReplicaRequest& request) {
  const std::lock_guard lock(changing_);
  if (const ErrorCode error = admit(request); error != ErrorCode::none) return error;
  for (const auto& [topic, index, epoch, remove] : request.partitions)
    listener_.on_stop_replica({topic, index}, epoch, remove);
  listener_.on_metadata(self_.image, {});
  return ErrorCode::none;
}

}  // namespace ksim
