#pragma once

#include <cstdint>
#include <vector>

#include "broker/events/log_events.hpp"
#include "broker/log/epoch_cache.hpp"
#include "broker/log/producer_state.hpp"
#include "broker/log/segments.hpp"

namespace ksim {

// Rebuilds a log's parts from the bytes in its directory, as Kafka's LogLoader does.
class LogLoader {
 public:
  struct Result {
    Offset log_start;
    Offset log_end;
    Offset recovery_point;
    std::int64_t discarded_bytes = 0;
    std::vector<OffsetGap> gaps;
    bool epochs_changed = false;
  };

  // Fills `segments`, `epochs` and `producers`, which start empty.
  LogLoader(LogContext& context, sim::Directory& directory, const TopicConfig& config,
            const RecoveryHints& hints, Segments& segments, EpochCache& epochs, ProducerState& producers)
      : context_(context),
        directory_(directory),
        config_(config),
        hints_(hints),
        segments_(segments),
        epochs_(epochs),
        producers_(producers) {}

  // Waits for fsync, and throws sim::IoError where Kafka would refuse to start.
  Result load();

 private:
  void remove_orphaned_indexes();
  void open_segments();
  void recover_unflushed_segments();
  bool recover(Segment& segment);
  std::int64_t discard_disordered(Segment& segment);
  void ensure_log_reaches_its_start();

  LogContext& context_;
  sim::Directory& directory_;
  const TopicConfig& config_;
  const RecoveryHints& hints_;
  Segments& segments_;
  EpochCache& epochs_;
  ProducerState& producers_;
  Result result_;
};

}  // namespace ksim
