#include "broker/clients/reassignment_tool.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace ksim {
namespace {

constexpr const char* leader_rate_key = "leader.replication.throttled.rate";
constexpr const char* follower_rate_key = "follower.replication.throttled.rate";
constexpr const char* leader_replicas_key = "leader.replication.throttled.replicas";
constexpr const char* follower_replicas_key = "follower.replication.throttled.replicas";

constexpr sim::Duration verify_interval = std::chrono::seconds(1);
// An operator gives up on a cluster that will not answer.
constexpr int max_failed_verifications = 10;

/// The replicas that a move copies from are throttled as leaders, and those that it fills as followers.
class ThrottlePlan {
 public:
  void add(const Admin::Partition& partition, const BrokerList& replicas, const BrokerList& destinations) {
    Lists& lists = topics_[partition.topic];
    for (const BrokerId broker : replicas) {
      (contains(destinations, broker) ? lists.followers : lists.leaders)
          .insert(fmt::format("{}:{}", partition.index, broker.value));
      brokers_.insert(broker);
    }
  }

  std::vector<Admin::SettingChanges> changes(std::int64_t bytes_a_second) const {
    std::vector<Admin::SettingChanges> all;
    all.reserve(topics_.size() + brokers_.size());
    for (const auto& [topic, lists] : topics_) {
      all.push_back({.topic = topic,
                     .set = {{leader_replicas_key, fmt::format("{}", fmt::join(lists.leaders, ","))},
                             {follower_replicas_key, fmt::format("{}", fmt::join(lists.followers, ","))}}});
    }
    const std::string rate = std::to_string(bytes_a_second);
    for (const BrokerId broker : brokers_) {
      all.push_back({.broker = broker, .set = {{leader_rate_key, rate}, {follower_rate_key, rate}}});
    }
    return all;
  }

 private:
  struct Lists {
    std::set<std::string> leaders;
    std::set<std::string> followers;
  };

  std::map<std::string, Lists> topics_;
  std::set<BrokerId> brokers_;
};

Admin::Result alter_each(Admin& admin, const std::vector<Admin::SettingChanges>& all) {
  for (const Admin::SettingChanges& changes : all) {
    Admin::Result result = admin.alter_settings(changes);
    if (result.error == ErrorCode::none) continue;
    if (result.message.empty() && changes.broker.valid()) {
      result.message = fmt::format("Broker {} did not take the throttle.", changes.broker.value);
    }
    return result;
  }
  return {};
}

}  // namespace

Admin::Result ReassignmentTool::execute(const Admin::Partition& partition, const BrokerList& replicas,
                                        std::int64_t bytes_a_second) {
  const std::lock_guard lock(turn_);
  const Admin::Moves moves = admin_.list_reassignments();
  if (moves.error != ErrorCode::none) return {moves.error, moves.message};
  const Admin::Placement now = admin_.describe(partition);
  if (now.error != ErrorCode::none) return {now.error};

  ThrottlePlan plan;
  BrokerList sources = now.replicas;
  for (const Admin::Move& move : moves.in_progress) {
    if (move.partition == partition) {
      sources = without_any(as_span(move.replicas), move.adding);
    } else {
      plan.add(move.partition, move.replicas, move.adding);
    }
  }
  const BrokerList destinations = without_any(as_span(replicas), sources);
  plan.add(partition, sources, {});
  plan.add(partition, destinations, destinations);
  if (const BrokerList absent = without_any(as_span(replicas), now.live_brokers); !absent.empty()) {
    return {ErrorCode::broker_not_available,
            fmt::format("Broker {} is not among the live brokers.", absent.front().value)};
  }
  const Admin::Result throttled = alter_each(admin_, plan.changes(bytes_a_second));
  return throttled.error != ErrorCode::none ? throttled : admin_.reassign(partition, replicas);
}

void ReassignmentTool::verify_until_done(const Admin::Partition& partition, const BrokerList& replicas) {
  for (int failures = 0; failures < max_failed_verifications;) {
    process_.sleep(verify_interval);
    const std::lock_guard lock(turn_);
    const Admin::Moves moves = admin_.list_reassignments();
    if (!moves.in_progress.empty()) continue;
    if (moves.error == ErrorCode::none && clear_throttles(partition, replicas).error == ErrorCode::none)
      return;
    ++failures;
  }
}

// The tool no longer knows where the partition came from, so it clears every live broker.
Admin::Result ReassignmentTool::clear_throttles(const Admin::Partition& partition,
                                                const BrokerList& replicas) {
  const Admin::Placement now = admin_.describe(partition);
  if (now.live_brokers.empty()) return {now.error};
  std::set<BrokerId> brokers(replicas.begin(), replicas.end());
  brokers.insert(now.live_brokers.begin(), now.live_brokers.end());
  std::vector<Admin::SettingChanges> all;
  all.reserve(brokers.size() + 1);
  for (const BrokerId broker : brokers)
    all.push_back({.broker = broker, .removed = {leader_rate_key, follower_rate_key}});
  if (now.error == ErrorCode::none)
    all.push_back({.topic = partition.topic, .removed = {leader_replicas_key, follower_replicas_key}});
  return alter_each(admin_, all);
}

}  // namespace ksim
