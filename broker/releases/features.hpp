#pragma once

#include <string_view>

#include "broker/releases/software.hpp"

// What a scenario can ask for that not every release had. Unlike a switch, a feature is not flipped: asking
// for it where it never existed is an error.
namespace ksim {

struct Feature {
  std::string_view name;         // as the subject of a sentence
  std::string_view since;        // an exact release
  std::string_view kraft_since;  // if KRaft got it later than ZooKeeper mode did
  std::string_view removed_in;
  bool needs_protocol = false;  // the cluster's protocol must have reached `since` too
};

namespace features {
inline constexpr Feature zookeeper{.name = "ZooKeeper mode", .since = "0.8.2.0", .removed_in = "4.0.0"};
inline constexpr Feature kraft{.name = "KRaft", .since = "2.8.0"};
inline constexpr Feature racks{"a broker's rack", "0.10.0.0"};
inline constexpr Feature idempotence{
    .name = "idempotence", .since = "0.11.0.0", .kraft_since = "3.0.0", .needs_protocol = true};
inline constexpr Feature read_committed{"read_committed", "0.11.0.0"};
inline constexpr Feature zstd{.name = "zstd", .since = "2.1.0", .needs_protocol = true};
inline constexpr Feature round_robin{"RoundRobinPartitioner", "2.4.0"};
inline constexpr Feature requested_election{"an election on request", "0.8.2.0", "3.1.0"};
inline constexpr Feature headers{.name = "a record's header", .since = "0.11.0.0", .needs_protocol = true};
inline constexpr Feature delete_records{"deleting records", "0.11.0.0"};
inline constexpr Feature requested_unclean_election{"an unclean election on request", "2.4.0", "3.1.0"};
inline constexpr Feature reassignment{"a reassignment", "0.8.2.0", "3.0.0"};
inline constexpr Feature cancelled_reassignment{"cancelling a reassignment", "2.4.0", "3.0.0"};
inline constexpr Feature throttles{"a replication throttle", "0.10.1.0", "3.0.0"};
inline constexpr Feature added_partitions{"adding partitions", "0.8.2.0", "3.0.0"};
inline constexpr Feature dynamic_broker_settings{"changing a broker's or the cluster's settings", "1.1.0",
                                                 "3.0.0"};
}  // namespace features

/// These throw ReleaseError.
void require_feature(const Feature& feature, const Software& software);
/// That a broker or a KRaft controller can run under its coordinator, with its protocol and its flips.
void require_runnable(const Software& server);
/// That a Java client of one release can talk to a broker of another.
void require_compatible(Release client, Release broker);

}  // namespace ksim
