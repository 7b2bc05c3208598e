#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "reports/run_names.hpp"
#include "reports/timeline/entry.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim {

// The timeline's entries while the run lasts. It folds similar ones, without formatting them, and thins
// itself out when it grows long. Nothing is kept from before begin().
class Story {
 public:
  // Events with equal keys are similar: a literal that names the sort of event, and what must match.
  using Key = std::tuple<std::string_view, std::int64_t, std::int64_t>;

  struct Item {
    TimelineEntry entry;
    sim::Duration last_at{};
    std::int64_t repeats = 0;
    std::int64_t left_out_before = 0;
    std::uint64_t chapter = 0;
    std::uint64_t decision = 0;
    std::vector<std::string> nodes;          // Those that replace the "{}" in its text.
    std::optional<PartitionId> partition;    // The first of those that it stands for.
    std::function<std::string()> late_text;  // For text that is known only at the end.
  };
  using ItemPtr = std::shared_ptr<Item>;

  // The simulation must be alive for everything but entries().
  void attach(sim::Simulation& simulation);
  void begin() { origin_ = simulation_->now(); }
  bool has_begun() const { return origin_.has_value(); }
  sim::Duration now() const { return simulation_->now() - *origin_; }

  // Calls handler(stamp, event) for each such event since begin().
  template <class E>
  void on(const auto& handler) {
    simulation_->events().subscribe<E>([this, handler](const sim::Stamp& stamp, const E& event) {
      if (has_begun()) handler(stamp, event);
    });
  }

  // Folds only into an identical entry just before it, and then returns false.
  bool tell(EntryKind kind, std::string text);

  // The "{}" in `pattern` stands for all nodes to which this happens at about the same time. The pattern must
  // be a literal. The entry goes ahead of what the controller's current decision has done to partitions.
  void tell_of_node(EntryKind kind, std::string_view pattern, std::string node);
  void end_decision() { ++decision_; }

  // Folds with what happened to other partitions at about the same time.
  void tell_of_partition(const Key& key, PartitionId partition, EntryKind kind, const auto& make_text) {
    if (!fold(key, partition)) open(key, partition, kind, make_text());
  }

  // Folds with everything similar in this chapter.
  void tell_recurring(const Key& key, EntryKind kind, const auto& make_text) {
    if (!fold(key, std::nullopt)) open(key, std::nullopt, kind, make_text());
  }

  // An entry for a flow of records, which its owner keeps up to date for as long as extend() allows.
  ItemPtr begin_flow(EntryKind kind, std::function<std::string()> late_text);
  bool extend(Item& flow) const {
    const sim::Duration at = now();
    const bool interrupted = at - flow.last_at > flow_pause && last_told_at_ > flow.last_at;
    if (flow.chapter != chapter_ || interrupted) return false;
    flow.last_at = at;
    return true;
  }

  // Recurring entries and flows start afresh.
  void next_chapter() { ++chapter_; }

  const RunNames& names() const { return names_; }
  std::string node(sim::HostId host) const;

  std::vector<TimelineEntry> entries(size_t limit) const;

 private:
  static constexpr sim::Duration flow_pause = std::chrono::seconds(2);

  ItemPtr add(EntryKind kind, std::string text);
  bool fold(const Key& key, std::optional<PartitionId> partition);
  void repeat(Item& item) const;
  void open(const Key& key, std::optional<PartitionId> partition, EntryKind kind, std::string text);

  sim::Simulation* simulation_ = nullptr;
  RunNames names_;
  std::optional<sim::Time> origin_;
  std::vector<ItemPtr> items_;
  std::map<Key, ItemPtr> open_;
  ItemPtr last_told_;  // Flows do not count.
  sim::Duration last_told_at_{};
  sim::Duration last_step_at_{};
  std::uint64_t chapter_ = 0;
  std::uint64_t decision_ = 0;
  std::int64_t details_left_out_ = 0;
};

}  // namespace ksim
