#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/releases/settings.hpp"
#include "sim/kernel/process.hpp"
#include "sim/net/network.hpp"

namespace ksim {

class CallRunner;

/// Kafka's Java admin client. Lives in `process`, any of whose fibers may call it at once. Each call blocks,
/// retries as Java does, and gives one result per argument, in order. What is unanswered after
/// default.api.timeout.ms is REQUEST_TIMED_OUT.
class Admin {
 public:
  struct NewTopic {
    std::string name;
    std::int32_t partitions = -1;          ///< -1: the broker's default, or what `replicas` says.
    std::int16_t replication_factor = -1;  ///< Likewise.
    std::vector<BrokerList> replicas;      ///< One list a partition; empty lets the controller place them.
    std::vector<std::pair<std::string, std::string>> config;
  };
  struct Partition {
    std::string topic;
    std::int32_t index = 0;

    bool operator==(const Partition&) const = default;
  };
  /// A partition with an offset (delete_records) or a timestamp (list_offsets).
  struct PartitionAt {
    Partition partition;
    std::int64_t at = 0;
  };
  struct Result {
    ErrorCode error = ErrorCode::none;
    std::string message;
    Uuid topic_id;  ///< From create_topics.
    Offset offset;  ///< From list_offsets; from delete_records, the low watermark.
  };
  /// A topic's settings, one broker's, or with neither those of the whole cluster.
  struct SettingChanges {
    std::string topic;
    BrokerId broker;
    Settings set;
    std::vector<std::string> removed;
  };
  struct Move {
    Partition partition;
    BrokerList replicas;  ///< The target, followed by `removing`.
    BrokerList adding;
    BrokerList removing;
  };
  struct Moves : Result {
    std::vector<Move> in_progress;
  };
  struct Placement : Result {
    BrokerList live_brokers;
    BrokerList replicas;
  };
  enum class Election : std::int8_t { preferred = 0, unclean = 1 };

  static constexpr std::int64_t latest = -1;  ///< For delete_records, the high watermark.
  static constexpr std::int64_t earliest = -2;

  Admin(sim::Process& process, sim::Network& network, const AdminConfig& config,
        const std::vector<sim::HostId>& bootstrap);
  ~Admin();

  std::vector<Result> create_topics(const std::vector<NewTopic>& topics);
  std::vector<Result> delete_topics(const std::vector<std::string>& names);
  std::vector<Result> elect_leaders(Election type, const std::vector<Partition>& partitions);
  std::vector<Result> delete_records(const std::vector<PartitionAt>& before);
  std::vector<Result> list_offsets(const std::vector<PartitionAt>& timestamps);

  /// `total` counts the existing partitions. Without `replicas` for the new ones, the controller places them.
  Result create_partitions(const std::string& topic, std::int32_t total,
                           const std::vector<BrokerList>& replicas);
  /// One broker's settings can be changed only through that broker.
  Result alter_settings(const SettingChanges& changes);
  /// Returns once the move has begun. No replicas cancel it.
  Result reassign(const Partition& partition, std::optional<BrokerList> replicas);
  Moves list_reassignments();
  Placement describe(const Partition& partition);

 private:
  std::unique_ptr<CallRunner> runner_;
};

}  // namespace ksim
