#include "broker/controller/zookeeper/controller/topic_deletion.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/zookeeper/controller/request_batch.hpp"

namespace ksim {
namespace {

void remove_znodes(ControllerTerm& term, const ControlledTopic& topic) {
  std::vector<ZkMulti> removals;
  // By what is there: partitions may have been added since the topic was marked.
  for (const std::string& index :
       term.self.read({ZkLook::children, znode::partitions(topic.name)}).children) {
    const std::string partition = znode::child(znode::partitions(topic.name), index);
    removals.push_back(znode::remove(znode::child(partition, "state")));
    removals.push_back(znode::remove(partition));
  }
  removals.push_back(znode::remove(znode::partitions(topic.name)));
  for (const char* parent : {znode::topics, znode::topic_settings, znode::deletions}) {
    removals.push_back(znode::remove(znode::child(parent, topic.name)));
  }
  term.write(std::move(removals));
}

void note_deleted(ControllerTerm& term, PartitionId partition, BrokerId broker) {
  if (const ControlledPartition* found = term.find(partition)) found->topic->deleted_on.insert(broker);
  resume_deletions(term);
}

/// True once no replica is left.
bool delete_replicas_of(ControllerTerm& term, ControlledTopic& topic) {
  ControlBatch batch(term);
  ControlledPartitions partitions;
  std::set<BrokerId> asked;
  bool finished = true;
  for (ControlledPartition& partition : topic.partitions) {
    partitions.push_back(&partition);
    for (const BrokerId replica : partition.assignment.replicas) {
      if (topic.deleted_on.contains(replica)) continue;
      finished = false;
      if (!term.is_live(replica) || topic.told_to_delete.contains(replica)) continue;
      batch.stop_replica(partition, replica, true);
      asked.insert(replica);
    }
  }
  if (asked.empty()) return finished;
  topic.told_to_delete.merge(asked);
  batch.announce(partitions);
  batch.send([later = term.later, first = partitions.front()->id()](BrokerId broker) {
    later([first, broker](ControllerTerm& current) { note_deleted(current, first, broker); });
  });
  return false;
}

}  // namespace

void read_deletions(ControllerTerm& term) {
  std::vector<ZkMulti> void_marks;
  for (const std::string& name : term.self.children(znode::deletions)) {
    const auto topic = term.topics.find(name);
    if (topic != term.topics.end() && term.self.config.delete_topic_enable) {
      topic->second.marked = true;
    } else {
      void_marks.push_back(znode::remove(znode::child(znode::deletions, name)));
    }
  }
  term.write(std::move(void_marks));
}

void resume_deletions(ControllerTerm& term) {
  for (auto next = term.topics.begin(); next != term.topics.end();) {
    ControlledTopic& topic = next->second;
    const auto moving = [](const ControlledPartition& partition) { return partition.assignment.is_moving(); };
    topic.deleting = topic.marked && std::ranges::none_of(topic.partitions, moving);
    if (topic.deleting && delete_replicas_of(term, topic)) {
      remove_znodes(term, topic);
      next = term.topics.erase(next);
    } else {
      ++next;
    }
  }
}

}  // namespace ksim
