#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "broker/controller/broker_requests.hpp"
#include "broker/controller/elections.hpp"
#include "broker/controller/kraft/record_codec.hpp"
#include "broker/controller/membership.hpp"
#include "broker/controller/topic_admin.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

inline std::string digits(const auto& brokers) {
  std::string text;
  for (const BrokerId broker : brokers) text += std::to_string(broker.value);
  return text;
}

/// The rules alone, with no processes: each decision is replayed at once, through its bytes.
class Rules : public testing::Test {
 protected:
  static constexpr int broker_count = 4;

  explicit Rules(const Switches& has = {}) : config_{.has = has} {
    write({.records = bootstrap_records(config_)});
    for (int id = 1; id <= broker_count; ++id) boot(id);
  }

  void write(const Decision& decision) {
    std::string bytes;
    for (const MetadataRecord& record : decision.records) {
      encode_record(record, bytes);
      cluster_.replay(decode_record(bytes).value());
      ++next_offset_;
    }
  }

  const BrokerImage& broker(int id) const { return *cluster_.image().broker(BrokerId(id)); }

  ErrorCode register_broker(int id, BrokerEpoch previous = {}) {
    BrokerRegistrationResponse response;
    write(membership_.register_broker({.broker_id = BrokerId(id),
                                       .cluster_id = std::string(cluster_id),
                                       .incarnation_id = random_uuid(random_),
                                       .listeners = {{.host = "host"}},
                                       .rack = id % 2 == 0 ? "even" : "odd",
                                       .log_dirs = {directory(id)},
                                       .previous_broker_epoch = previous},
                                      now_, next_offset_, response));
    return response.error_code;
  }

  BrokerHeartbeatResponse heartbeat(int id, bool shut_down = false, Offset applied = {}) {
    BrokerHeartbeatResponse response;
    write(membership_.heartbeat({.broker_id = BrokerId(id),
                                 .broker_epoch = broker(id).epoch,
                                 .current_metadata_offset = applied.valid() ? applied : next_offset_ - 1,
                                 .want_shut_down = shut_down},
                                now_, next_offset_, response));
    return response;
  }

  void boot(int id, BrokerEpoch previous = {}) {
    ASSERT_EQ(register_broker(id, previous), ErrorCode::none);
    heartbeat(id);
  }

  /// Every other unfenced broker keeps its session.
  void fall_silent(int id) {
    now_ += std::chrono::seconds(10);
    for (int other = 1; other <= broker_count; ++other) {
      if (other != id && !broker(other).fenced) heartbeat(other);
    }
    while (const auto decision = membership_.expire_one_session(now_)) write(*decision);
  }

  Uuid directory(int id) { return directories_.try_emplace(id, random_uuid(random_)).first->second; }

  ErrorCode create(const CreateTopicsRequest::Topic& topic) {
    CreateTopicsResponse response;
    write(create_topics(cluster_, random_, {.topics = {topic}}, response));
    return response.topics.at(0).error_code;
  }

  static CreateTopicsRequest::Topic assigned(const std::string& name, const std::vector<int>& replicas) {
    CreateTopicsRequest::Topic topic{name, -1, -1, {{0}}};
    for (const int id : replicas) topic.assignments[0].broker_ids.emplace_back(id);
    return topic;
  }

  void create_orders(const std::vector<int>& replicas, int min_isr, bool unclean = false) {
    CreateTopicsRequest::Topic topic = assigned("orders", replicas);
    topic.configs = {{"min.insync.replicas", std::to_string(min_isr)},
                     {"unclean.leader.election.enable", unclean ? "true" : "false"}};
    ASSERT_EQ(create(topic), ErrorCode::none);
  }

  PartitionId orders_id() const { return {cluster_.image().topic("orders")->id, 0}; }
  const PartitionState& orders() const { return *cluster_.image().partition(orders_id()); }

  /// "leader@epoch isr/elr", with a star while recovering.
  std::string state() const {
    const PartitionState& p = orders();
    return (p.leader.valid() ? std::to_string(p.leader.value) : "none") + "@" +
           std::to_string(p.leader_epoch.value) + " " + digits(p.isr) + "/" + digits(p.elr) +
           (p.recovering ? "*" : "");
  }

  AlterPartitionRequest proposal(const std::vector<int>& isr) const {
    AlterPartitionRequest::Partition partition{.leader_epoch = orders().leader_epoch,
                                               .partition_epoch = orders().partition_epoch};
    for (const int id : isr) partition.new_isr_with_epochs.push_back({BrokerId(id), broker(id).epoch});
    return {orders().leader, broker(orders().leader.value).epoch, {{orders_id().topic, {partition}}}};
  }

  ErrorCode alter(const AlterPartitionRequest& request) {
    AlterPartitionResponse response;
    write(alter_partition(cluster_, request, response));
    return response.topics.empty() ? response.error_code : response.topics[0].partitions.at(0).error_code;
  }

  ErrorCode elect(ElectionType type) {
    ElectLeadersResponse response;
    write(
        elect_leaders(cluster_, {type, std::vector<ElectLeadersRequest::Topic>{{"orders", {0}}}}, response));
    return response.replica_election_results.at(0).partition_result.at(0).error_code;
  }

  void assign_directory(int id) {
    AssignReplicasToDirsResponse response;
    write(assign_directories(
        cluster_, {BrokerId(id), broker(id).epoch, {{directory(id), {{orders_id().topic, {{0}}}}}}},
        response));
  }

  BrokerConfig config_;
  ClusterState cluster_{config_};
  sim::Time now_;
  Membership membership_{cluster_, now_};
  Offset next_offset_{0};
  sim::Random random_{1, "rules"};
  std::map<int, Uuid> directories_;
};

}  // namespace ksim
