#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "broker/clients/cluster/broker_connection.hpp"
#include "broker/protocol/messages/common.hpp"
#include "broker/protocol/messages/metadata.hpp"

namespace ksim {

struct PartitionRoute {
  /// Null without a leader, or if the leader is not among the known brokers.
  BrokerConnection* leader = nullptr;
  BrokerId leader_id;
  LeaderEpoch epoch;
};

struct TopicRoutes {
  std::string name;
  /// The last one seen, even while the topic is not known.
  Uuid id;
  /// Empty while the topic is not known.
  std::vector<PartitionRoute> partitions;
  /// The partitions that have a leader.
  std::vector<std::int32_t> available;
  ErrorCode error = ErrorCode::none;
  /// After this, the next response drops the topic from the cache.
  sim::Time needed_until = sim::never;
  bool tracked = false;
  /// Tracked, but not yet in any response.
  bool is_new = false;

  PartitionRoute route(std::int32_t index) const {
    return static_cast<std::size_t>(index) < partitions.size() ? partitions[index] : PartitionRoute{};
  }
};

/// What replies have told a client about the cluster. Topics and connections never move in memory.
class MetadataCache {
 public:
  /// What a response means for the next request.
  struct Verdict {
    /// It named a leader epoch or topic id that was not known.
    bool progress = false;
    /// Some topic or partition had an error that a later response may not have.
    bool incomplete = false;
  };

  MetadataCache(ConnectionContext& context, const std::vector<sim::HostId>& bootstrap);

  /// Makes an untracked entry if there is none.
  TopicRoutes& topic(std::string_view name);

  /// The bootstrap addresses, until a response names the brokers.
  const std::vector<BrokerConnection*>& brokers() const { return brokers_; }
  bool bootstrapping() const { return bootstrapping_; }
  BrokerConnection* broker(BrokerId id) const;
  BrokerConnection* controller() const { return broker(controller_); }
  void forget_controller() { controller_ = {}; }
  std::deque<BrokerConnection>& connections() { return connections_; }

  MetadataRequest request(bool only_new_topics) const;
  bool has_new_topics() const;
  Verdict apply(const MetadataResponse& response);
  /// Takes the leader that a Produce or Fetch error named, if it is news (KIP-951).
  bool apply_hint(TopicRoutes& topic, std::int32_t index, LeaderIdAndEpoch leader,
                  const std::vector<NodeEndpoint>& endpoints);
  /// Forgets everything but the bootstrap addresses.
  void rebootstrap();

 private:
  void add_broker(BrokerId id, const std::string& host);
  void apply(TopicRoutes& topic, const MetadataResponse::Topic& answer, Verdict& verdict) const;
  void resolve_leaders(TopicRoutes& topic) const;

  ConnectionContext& context_;
  std::size_t bootstrap_count_;
  std::deque<BrokerConnection> connections_;
  std::map<BrokerId, BrokerConnection*> connection_by_id_;
  /// In order of id, unless bootstrapping.
  std::vector<BrokerConnection*> brokers_;
  std::map<std::string, TopicRoutes, std::less<>> topics_;
  BrokerId controller_;
  bool bootstrapping_ = true;
};

}  // namespace ksim
