#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "reports/result.hpp"
#include "sim/kernel/small_vector.hpp"

namespace ksim::checks {

/// Names one unbroken stretch of a leader's writing. Later stints have higher ids.
using StintId = std::uint32_t;

/// The records that one stint stored at the offsets [begin, end). Stint and offset identify a record for
/// ever, whoever copies it and whatever later takes its offset.
struct Run {
  StintId stint = 0;
  Offset begin;
  Offset end;

  std::int64_t size() const { return end - begin; }
  bool operator==(const Run&) const = default;
};

/// Stored records, as few runs as possible. A log, the committed records and what a consumer has read are
/// all such sets, so the checks are set algebra, and a steady cluster only ever extends last runs.
class RecordSet {
 public:
  RecordSet() = default;
  RecordSet(Run run) { add(run); }

  bool empty() const { return runs_.empty(); }
  std::int64_t size() const;
  /// By stint, then offset.
  auto begin() const { return runs_.begin(); }
  auto end() const { return runs_.end(); }
  /// From the least offset to the greatest. The set must not be empty.
  OffsetRange bounds() const;

  bool contains(Run run) const { return ends_with(run) || overlap(run) == run.size(); }
  /// How many of the run's records the set has.
  std::int64_t overlap(Run run) const { return comes_last(run) ? 0 : count_overlap(run); }
  /// The records at the offsets [from, to), if the last run has them all.
  std::optional<Run> in_last_run(Offset from, Offset to) const {
    if (empty() || from < runs_.back().begin || to > runs_.back().end) return std::nullopt;
    return Run{runs_.back().stint, from, to};
  }
  RecordSet between(Offset from, Offset to) const;
  RecordSet below(Offset to) const { return between(Offset{0}, to); }
  RecordSet from(Offset first) const;

  void add(Run run) {
    if (!empty() && runs_.back().stint == run.stint && runs_.back().end == run.begin) {
      runs_.back().end = run.end;
    } else {
      insert(run);
    }
  }
  void remove(Run run);
  RecordSet& operator+=(const RecordSet& other);
  RecordSet& operator-=(const RecordSet& other);

  friend RecordSet operator+(RecordSet a, const RecordSet& b) { return std::move(a += b); }
  friend RecordSet operator-(RecordSet a, const RecordSet& b) { return std::move(a -= b); }
  friend RecordSet operator&(const RecordSet& a, const RecordSet& b) { return a - (a - b); }
  bool operator==(const RecordSet&) const = default;

 private:
  using Runs = sim::SmallVector<Run, 1>;

  bool ends_with(Run run) const {
    return !empty() && runs_.back().stint == run.stint && runs_.back().begin <= run.begin &&
           run.end <= runs_.back().end;
  }
  bool comes_last(Run run) const {
    return empty() || std::pair(runs_.back().stint, runs_.back().end) <= std::pair(run.stint, run.begin);
  }
  /// The index of the first run that does not end before `run` begins.
  std::size_t first_touching(Run run) const;
  std::int64_t count_overlap(Run run) const;
  void insert(Run run);

  Runs runs_;
};

/// Disjoint sets of records, each with a note on why it is here.
template <class Note>
class Annotated {
 public:
  struct Group {
    RecordSet records;
    Note note;
  };

  bool empty() const { return groups_.empty(); }
  auto begin() { return groups_.begin(); }
  auto end() { return groups_.end(); }
  auto begin() const { return groups_.begin(); }
  auto end() const { return groups_.end(); }
  const RecordSet& all() const { return all_; }

  /// Records that are here already keep their note.
  void add(RecordSet records, Note note) {
    records -= all_;
    if (records.empty()) return;
    all_ += records;
    if (!empty() && groups_.back().note == note) {
      groups_.back().records += records;
    } else {
      groups_.push_back({std::move(records), std::move(note)});
    }
  }

  void remove(const RecordSet& records) {
    if ((records & all_).empty()) return;
    all_ -= records;
    for (Group& group : groups_) group.records -= records;
    std::erase_if(groups_, [](const Group& group) { return group.records.empty(); });
  }

  /// Calls `visit(part, note)` for each part of `records` that is here, and returns the rest.
  RecordSet explain(const RecordSet& records, auto&& visit) const {
    for (const Group& group : groups_) {
      if (const RecordSet part = records & group.records; !part.empty()) visit(part, group.note);
    }
    return records - all_;
  }

 private:
  std::vector<Group> groups_;
  RecordSet all_;
};

}  // namespace ksim::checks
