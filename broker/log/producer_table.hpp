#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/records/batch_view.hpp"
#include "broker/releases/switches.hpp"

namespace ksim {

// The last few batches of each idempotent producer of one partition.
class ProducerTable {
 public:
  struct Batch {
    std::int32_t last_sequence;
    std::int32_t offset_delta;
    Offset last_offset;
    Timestamp timestamp;
  };
  struct Verdict {
    ErrorCode error = ErrorCode::none;
    std::optional<Batch> duplicate;
  };

  bool empty() const { return producers_.empty(); }

  // Whether a client may append this batch, which has a producer id.
  Verdict check(BatchView batch, const Switches& has) const;
  // Accepts anything, as a follower must.
  void apply(BatchView batch);
  void remove_last_seen_by(Timestamp time);
  void remove_last_stored_below(Offset offset);

  // A .snapshot file, which keeps only each producer's last batch. Decoding a damaged one gives nothing.
  sim::Bytes encode() const;
  static std::optional<ProducerTable> decode(const sim::Bytes& snapshot);

 private:
  struct Producer {
    ProducerId id;
    ProducerEpoch epoch;
    boost::container::static_vector<Batch, 5> batches;  // Oldest first, and never empty.
  };

  void record(ProducerId id, ProducerEpoch epoch, const Batch& batch);

  std::vector<Producer> producers_;  // By id.
};

}  // namespace ksim
