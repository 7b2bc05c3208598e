#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/protocol/records/record_reader.hpp"
#include "broker/releases/settings.hpp"
#include "sim/kernel/process.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// One record to send. Its bytes are copied before send() returns.
struct ProducerRecord {
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
  std::int32_t partition = -1;  ///< Negative: the partitioner chooses.
  std::span<const RecordHeader> headers;
};

/// What became of one record.
struct SendResult {
  SendOutcome outcome = SendOutcome::unknown;
  ErrorCode error = ErrorCode::none;
  std::int32_t partition = -1;
  Offset offset;  ///< Known only if a broker acknowledged the record and said where it is.
};

/// Holds a record's result once there is one.
using Delivery = std::shared_ptr<std::optional<SendResult>>;

/// A schedule of records, all for the same partition or all left to the partitioner.
class RecordSource {
 public:
  virtual ~RecordSource() = default;
  /// When the record `ahead` places after the next one is due. Never decreases with `ahead`.
  virtual sim::Time due(std::int64_t ahead) const = 0;
  /// The next record, valid until the next call. Must not block.
  virtual const ProducerRecord& take() = 0;
};

/// Kafka's Java producer. Lives in `process`; calls that may block need one of its fibers.
class Producer {
 public:
  struct Topic {
    std::uint32_t slot = 0;
  };

  Producer(sim::Process& process, sim::Network& network, const ProducerConfig& config,
           const std::vector<sim::HostId>& bootstrap);
  ~Producer();

  /// Resolves a name once, for any number of sends.
  Topic topic(std::string_view name);

  /// Queues a record. Blocks up to max.block.ms for metadata or buffer space. Outcomes, including that of
  /// a record that could not be queued, are emitted a batch at a time.
  void send(Topic topic, const ProducerRecord& record);

  /// As send(), for a record whose own result is wanted.
  Delivery send_tracked(Topic topic, const ProducerRecord& record);
  SendResult wait(const Delivery& delivery);

  /// Sends each of the source's records at its time, until stop_source() or close(). It behaves as a loop
  /// of sleep and send(), but records that only join an open batch are appended when the batch is next
  /// looked at, so that there is no wake-up per record. One source at a time.
  void send_from(Topic topic, RecordSource& source);
  /// Queues what is due now, and makes send_from() return. Does not block.
  void stop_source();

  /// Records that were given to send() and have no outcome yet.
  std::int64_t unfinished() const;
  /// Those of them that are in no closed batch, and so in no event yet.
  std::int64_t unsealed() const;

  /// Sends without lingering, and blocks until all earlier records have an outcome.
  void flush();

  /// Refuses further records, blocks until every record has an outcome, and closes the connections.
  void close();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ksim
