#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/releases/settings.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/kernel/process.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// A whole record batch, of which the application is given the records in [first, end).
struct ConsumedBatch {
  std::string_view topic;
  PartitionId partition;
  Offset first;
  Offset end;
  sim::Bytes bytes;
};

/// Why a partition cannot be read any further: what the Java consumer's poll() throws.
struct ConsumerFailure {
  StuckReason reason = StuckReason::no_offset;
  std::string topic;
  std::int32_t partition = 0;
  Offset position;
};

/// Kafka's Java consumer, assigned every partition of its topics. Lives in `process`. As in Java, one
/// fiber uses it, and it fetches only while that fiber polls.
class Consumer {
 public:
  Consumer(sim::Process& process, sim::Network& network, const ConsumerConfig& config,
           const std::vector<sim::HostId>& bootstrap, const std::vector<std::string>& topics);
  ~Consumer();

  /// Blocks until there are records, which stay valid until the next call. Empty after `timeout`, or
  /// after wakeup(). Without a timeout it arms no timer.
  std::span<const ConsumedBatch> poll(sim::Duration timeout = sim::forever);

  /// Makes the current poll(), or else the next, return. May be called from anywhere in the process.
  void wakeup();

  /// The offset of the next record that poll() will give, if known.
  std::optional<Offset> position(std::string_view topic, std::int32_t partition) const;

  /// Partitions that are stuck. The others are still read.
  const std::vector<ConsumerFailure>& failures() const;

  /// Ends the fetch sessions and closes the connections. Blocks for at most 30 s.
  void close();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ksim
