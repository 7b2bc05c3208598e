#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/controller/zookeeper/ensemble/client.hpp"
#include "broker/controller/zookeeper/znodes.hpp"
#include "broker/metadata/image.hpp"

namespace ksim {

/// What the parts of one ZooKeeper-mode broker share, its controller included. The calls BLOCK, and throw
/// ZkSessionEnded.
struct ZkBrokerContext {
  sim::Process& process;
  sim::Network& network;
  BrokerId id;
  std::string rack;
  BrokerConfig config;
  ZkClient zookeeper;
  /// What UpdateMetadata has said, with the settings read from ZooKeeper. A broker that is gone stays, as
  /// fenced, and a topic of which only the settings are known has no partitions.
  MetadataImage image;
  BrokerId controller;
  /// The transaction that created this broker's znode.
  BrokerEpoch epoch;

  ZkAnswer read(ZkQuery query) { return std::move(zookeeper.read({std::move(query)}).front()); }
  ZkOutcome write(ZkMulti multi) { return zookeeper.write({std::move(multi)}).front(); }
  /// Watches them too.
  std::vector<std::string> children(std::string path) {
    return read({ZkLook::children, std::move(path), true}).children;
  }
  std::vector<ZkAnswer> read_each(std::string_view parent, const std::vector<std::string>& names,
                                  bool watch = false);

  /// Creates this broker's ephemeral node. False if another session has it.
  bool try_to_register();
  /// The first of a fresh block.
  ProducerId claim_producer_ids();

  /// Runs `work` again in each new session until it gets through. False if the client was closed first.
  template <class Work>
  bool persist(Work work) {
    while (!zookeeper.is_closed()) {
      try {
        work();
        return true;
      } catch (const ZkSessionEnded&) {  // NOLINT(bugprone-empty-catch): a fiber cannot wait in here
      }
      process.sleep(std::chrono::milliseconds(100));
    }
    return false;
  }
};

inline constexpr std::int32_t zk_producer_id_block = 1000;

}  // namespace ksim
