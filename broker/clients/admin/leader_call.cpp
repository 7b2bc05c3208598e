#include "broker/clients/admin/leader_call.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace ksim {
namespace {

using Indexes = std::vector<std::size_t>;

// Each group of partitions with one leader gets a fiber, so that a slow broker holds up only its own.
class LeaderCall {
 public:
  LeaderCall(CallRunner& runner, const LeaderOperation& operation,
             const std::vector<Admin::PartitionAt>& partitions)
      : runner_(runner),
        operation_(operation),
        partitions_(partitions),
        results_(partitions.size(), {.error = ErrorCode::request_timed_out}),
        group_ended_(runner.process()) {}

  std::vector<Admin::Result> run() {
    Indexes all;
    for (std::size_t index = 0; index < partitions_.size(); ++index) all.push_back(index);
    route(std::move(all), runner_.new_budget());
    group_ended_.wait([this] { return groups_ == 0; });
    return std::move(results_);
  }

 private:
  void route(Indexes unrouted, CallRunner::Budget budget) {
    while (!unrouted.empty()) {
      const auto response = runner_.call({}, budget, lookup(unrouted));
      if (response == nullptr) return;
      std::map<BrokerId, Indexes> by_leader;
      for (const std::size_t index : std::exchange(unrouted, {})) {
        const auto [leader, error] = leader_of(partitions_[index].partition, response->body);
        if (error != ErrorCode::none) {
          results_[index].error = error;
        } else {
          (leader.valid() ? by_leader[leader] : unrouted).push_back(index);
        }
      }
      for (const auto& entry : by_leader) start_group(entry.first, entry.second, budget);
      if (!unrouted.empty() && !runner_.back_off(budget)) return;
    }
  }

  MetadataRequest lookup(const Indexes& indexes) const {
    std::set<std::string> names;
    for (const std::size_t index : indexes) names.insert(partitions_[index].partition.topic);
    MetadataRequest request{.topics = std::vector<MetadataRequest::Topic>(),
                            .allow_auto_topic_creation = false};
    for (const std::string& name : names) request.topics->push_back({{}, name});
    return request;
  }

  // Neither a leader nor an error means: look again.
  std::pair<BrokerId, ErrorCode> leader_of(const Admin::Partition& partition,
                                           const MetadataResponse& response) const {
    for (const MetadataResponse::Topic& topic : response.topics) {
      if (topic.name != partition.topic) continue;
      const bool unknown = topic.error_code == ErrorCode::unknown_topic_or_partition;
      const bool may_pass = unknown ? operation_.waits_for_topic : is_retriable(topic.error_code);
      if (topic.error_code != ErrorCode::none && !may_pass) return {{}, topic.error_code};
      const auto found =
          std::ranges::find(topic.partitions, partition.index, &MetadataResponse::Partition::partition_index);
      if (found != topic.partitions.end()) return {found->leader_id, ErrorCode::none};
    }
    return {{}, ErrorCode::none};
  }

  void start_group(BrokerId leader, const Indexes& group, CallRunner::Budget budget) {
    ++groups_;
    runner_.process().spawn([this, leader, group, budget] {
      ask_leader(leader, group, budget);
      --groups_;
      group_ended_.notify();
    });
  }

  void ask_leader(BrokerId leader, Indexes group, CallRunner::Budget budget) {
    for (;;) {
      std::vector<Admin::PartitionAt> questions;
      for (const std::size_t index : group) questions.push_back(partitions_[index]);
      const auto answers = operation_.ask({CallRunner::Target::Kind::broker, leader}, budget, questions);
      bool moved = answers.empty();
      for (const LeaderOperation::Answer& answer : answers) {
        moved |= operation_.leader_moved(answer.result.error);
        if (!is_retriable(answer.result.error)) settle(group, answer);
      }
      if (group.empty() || !runner_.back_off(budget)) return;
      if (moved) break;
    }
    route(std::move(group), budget);
  }

  void settle(Indexes& group, const LeaderOperation::Answer& answer) {
    std::erase_if(group, [&](std::size_t index) {
      if (partitions_[index].partition != answer.partition) return false;
      results_[index] = answer.result;
      return true;
    });
  }

  CallRunner& runner_;
  const LeaderOperation& operation_;
  const std::vector<Admin::PartitionAt>& partitions_;
  std::vector<Admin::Result> results_;
  sim::Signal group_ended_;
  std::size_t groups_ = 0;
};

}  // namespace

std::vector<Admin::Result> call_leaders(CallRunner& runner, const LeaderOperation& operation,
                                        const std::vector<Admin::PartitionAt>& partitions) {
  return LeaderCall(runner, operation, partitions).run();
}

}  // namespace ksim
