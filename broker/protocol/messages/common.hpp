#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "broker/protocol/api_keys.hpp"
#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/protocol/schema.hpp"

// What several messages share. Nodes speak the newest version of each message, so they must not rely on a
// field that is declared with `until`.
namespace ksim {

enum class IsolationLevel : int8_t { read_uncommitted = 0, read_committed = 1 };
enum class ElectionType : int8_t { preferred = 0, unclean = 1 };
enum class LeaderRecoveryState : int8_t { recovered = 0, recovering = 1 };

// Points a client that asked the wrong broker to the right one.
struct LeaderIdAndEpoch {
  BrokerId leader_id;
  LeaderEpoch leader_epoch;

  bool operator==(const LeaderIdAndEpoch&) const = default;

  static void describe(auto& field) {
    using S = LeaderIdAndEpoch;
    field("leader_id", &S::leader_id);
    field("leader_epoch", &S::leader_epoch);
  }
};

struct NodeEndpoint {
  BrokerId node_id;
  std::string host;
  int32_t port = 0;
  std::optional<std::string> rack;

  static void describe(auto& field) {
    using S = NodeEndpoint;
    field("node_id", &S::node_id);
    field("host", &S::host);
    field("port", &S::port);
    field("rack", &S::rack);
  }
};

struct VoterEndpoint {
  BrokerId node_id;
  std::string host;
  uint16_t port = 0;

  static void describe(auto& field) {
    using S = VoterEndpoint;
    field("node_id", &S::node_id);
    field("host", &S::host);
    field("port", &S::port);
  }
};

struct SnapshotId {
  Offset end_offset;
  LeaderEpoch epoch;

  bool operator==(const SnapshotId&) const = default;

  static void describe(auto& field) {
    using S = SnapshotId;
    field("end_offset", &S::end_offset);
    field("epoch", &S::epoch);
  }
};

}  // namespace ksim
