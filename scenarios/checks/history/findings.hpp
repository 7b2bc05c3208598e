#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "reports/result.hpp"
#include "scenarios/checks/history/record_set.hpp"
#include "sim/kernel/time.hpp"

namespace ksim::checks {

/// In the order in which findings of one instant are listed.
enum class Check : std::uint8_t {
  lost_write,
  leader_completeness,
  isr_completeness,
  consistent_read,
  log_matching,
  duplicate,
  reorder,
  offset_order,
  hw_bound,
  hw_monotonic,
  leader_per_epoch,
  replica_sets,
  election_safety,
  metadata_log_matching,
  convergence,
};

/// What happened, when, and whether Kafka had promised otherwise.
struct Verdict {
  FindingClass kind = FindingClass::violation;
  sim::Time at;
  std::string cause;

  bool permitted() const { return kind == FindingClass::permitted; }
  bool operator==(const Verdict&) const = default;
};

/// Collects findings. Repeats of one cause become one finding.
class Findings {
 public:
  /// Beyond this many of one check, class and partition, findings are only counted. Losses are all listed.
  static constexpr std::size_t most_listed = 100;

  /// Reported times count from here.
  void set_origin(sim::Time origin) { origin_ = origin; }
  /// "9.210s".
  std::string time_text(sim::Time time) const;

  /// `records` may be empty. Those that were never stored have no offsets, and are only counted.
  void add(Check check, std::string_view partition, Verdict verdict, const RecordSet& records,
           std::int64_t never_stored = 0);
  bool violated() const { return violated_; }
  /// Of a check that concerns no partition.
  bool has_permitted(Check check) const { return series_.contains({check, FindingClass::permitted, ""}); }
  std::vector<Finding> in_time_order() const;

 private:
  struct Entry {
    Check check;
    Finding finding;
  };
  struct Series {
    std::size_t latest = 0;
    std::size_t listed = 0;
  };

  std::int64_t millis(sim::Time time) const;

  sim::Time origin_;
  std::vector<Entry> entries_;
  std::map<std::tuple<Check, FindingClass, std::string>, Series> series_;
  bool violated_ = false;
};

}  // namespace ksim::checks
