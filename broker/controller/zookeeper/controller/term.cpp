#include "broker/controller/zookeeper/controller/term.hpp"

namespace ksim {

PartitionId ControlledPartition::id() const { return {topic->id, index}; }

std::string ControlledPartition::path() const { return znode::state(topic->name, index); }

ControlledPartition* ControllerTerm::find(std::string_view topic, std::int32_t index) {
  const auto found = topics.find(topic);
  const auto position = static_cast<std::size_t>(index);
  return found != topics.end() && position < found->second.partitions.size()
             ? &found->second.partitions[position]
             : nullptr;
}

ControlledPartition* ControllerTerm::find(PartitionId id) {
  for (const auto& [name, topic] : topics) {
    if (topic.id == id.topic) return find(name, id.index);
  }
  return nullptr;
}

ControlledPartitions ControllerTerm::select(const std::function<bool(const ControlledPartition&)>& wanted) {
  ControlledPartitions selected;
  for (auto& [name, topic] : topics) {
    if (topic.deleting) continue;
    for (ControlledPartition& partition : topic.partitions) {
      if (wanted(partition)) selected.push_back(&partition);
    }
  }
  return selected;
}

std::vector<ZkOutcome> ControllerTerm::write(std::vector<ZkMulti> writes) {
  if (!has().controller_fencing) return self.zookeeper.write(std::move(writes));
  for (ZkMulti& multi : writes) {
    multi.operations.insert(multi.operations.begin(),
                            {ZkOperation::Kind::check, znode::controller_epoch, {}, epoch_version});
  }
  std::vector<ZkOutcome> outcomes = self.zookeeper.write(std::move(writes));
  if (std::ranges::count(outcomes, 0, &ZkOutcome::failed_operation) > 0) throw ControllerMoved();
  return outcomes;
}

std::vector<ZkAnswer> ControllerTerm::read_states(const ControlledPartitions& partitions, bool watch) {
  std::vector<ZkQuery> queries;
  queries.reserve(partitions.size());
  for (const ControlledPartition* partition : partitions)
    queries.push_back({ZkLook::data, partition->path(), watch});
  return self.zookeeper.read(std::move(queries));
}

void ControllerTerm::refresh(const ControlledPartitions& partitions) {
  const std::vector<ZkAnswer> answers = read_states(partitions);
  for (std::size_t at = 0; at < partitions.size(); ++at) {
    if (answers[at].code != ZkCode::ok) continue;
    partitions[at]->state = znode::decode<znode::State>(answers[at]);
    partitions[at]->version = answers[at].version;
  }
}

bool ControllerTerm::allows_unclean_election(const ControlledTopic& topic) {
  const ZkAnswer settings = self.read({ZkLook::data, znode::child(znode::topic_settings, topic.name)});
  return self.image.effective_config({.overrides = znode::decode_settings(settings)}, self.config, self.id)
      .unclean_leader_election_enable;
}

}  // namespace ksim
