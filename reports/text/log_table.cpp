#include "reports/text/log_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "reports/text/wording.hpp"

namespace ksim {
namespace {

constexpr size_t max_partitions = 3;
constexpr size_t max_replicas = 6;
constexpr size_t rows_at_each_end = 3;
constexpr size_t max_lost_rows = 3;

bool contains(OffsetRange range, std::int64_t offset) {
  return range.first <= offset && offset <= range.last;
}

class LogTable {
 public:
  LogTable(const Result& result, const PartitionResult& partition) : result_(result), partition_(partition) {
    // The leader is among those shown, however many replicas there are.
    if (partition.leader) brokers_.insert(*partition.leader);
    for (const std::int32_t broker : partition.ar) {
      if (brokers_.size() < max_replicas) brokers_.insert(broker);
    }
  }

  void write(Page& page) const {
    page.indented({title()});
    std::vector<Page::Row> rows{row("offsets", [&](std::int32_t broker) { return column_title(broker); })};
    add_offset_rows(rows);
    rows.push_back(row("HW / LEO", [&](std::int32_t broker) { return ends(broker); }));
    page.table(4, rows);
  }

 private:
  std::string title() const {
    std::string text = partition_.name + ": ";
    text += partition_.leader
                ? fmt::format("broker {} leads in epoch {}", *partition_.leader, partition_.leader_epoch)
                : "no leader";
    text += fmt::format("; ISR [{}]", fmt::join(partition_.isr, ", "));
    if (!partition_.elr.empty()) text += fmt::format(", ELR [{}]", fmt::join(partition_.elr, ", "));
    if (!partition_.adding.empty()) text += fmt::format(", adding [{}]", fmt::join(partition_.adding, ", "));
    if (!partition_.removing.empty())
      text += fmt::format(", removing [{}]", fmt::join(partition_.removing, ", "));
    if (brokers_.size() < partition_.ar.size()) {
      text += fmt::format("; {} of {} replicas shown", brokers_.size(), partition_.ar.size());
    }
    return text;
  }

  Page::Row row(std::string label, const auto& cell_of) const {
    Page::Row cells{{std::move(label), Style::faint}};
    for (const std::int32_t broker : brokers_) cells.push_back(cell_of(broker));
    return cells;
  }

  const ReplicaResult* replica(std::int32_t broker) const {
    const auto found = partition_.replicas.find(broker);
    return found == partition_.replicas.end() ? nullptr : &found->second;
  }

  Styled column_title(std::int32_t broker) const {
    const auto state = result_.brokers.find(broker);
    const bool down = state != result_.brokers.end() && !state->second.running;
    const char* const note = down ? " (down)" : broker == partition_.leader ? " (leader)" : "";
    return {fmt::format("broker {}{}", broker, note), Style::faint};
  }

  Styled ends(std::int32_t broker) const {
    const ReplicaResult* log = replica(broker);
    return {log == nullptr ? "no log" : fmt::format("{} / {}", log->hw, log->leo)};
  }

  // Ranges within which no log changes.
  std::vector<OffsetRange> uniform_ranges() const {
    std::set<std::int64_t> edges{0};
    const auto add = [&](OffsetRange range) { edges.insert({range.first, range.last + 1}); };
    for (const auto& [broker, log] : partition_.replicas) {
      edges.insert(log.log_start);
      for (const EpochRun& run : log.log) add(run.offsets);
    }
    for (const LostRange& lost : partition_.lost) add(lost.offsets);
    if (partition_.hw) edges.insert(*partition_.hw);
    std::vector<OffsetRange> ranges;
    for (auto next = std::next(edges.begin()); next != edges.end(); ++next) {
      ranges.push_back({*std::prev(next), *next - 1});
    }
    return ranges;
  }

  void add_offset_rows(std::vector<Page::Row>& rows) const {
    const std::vector<OffsetRange> ranges = uniform_ranges();
    const bool all_fit = ranges.size() <= 2 * rows_at_each_end + max_lost_rows;
    size_t lost_rows = 0;
    bool skipping = false;
    for (size_t i = 0; i < ranges.size(); ++i) {
      const bool at_an_end = i < rows_at_each_end || i + rows_at_each_end >= ranges.size();
      const bool shows_loss = lost_rows < max_lost_rows && loss_at(ranges[i].first) != nullptr;
      const bool shown = all_fit || at_an_end || shows_loss;
      if (shown) rows.push_back(offset_row(ranges[i]));
      if (!shown && !skipping) rows.push_back({{"...", Style::faint}});
      skipping = !shown;
      if (shows_loss) ++lost_rows;
    }
  }

  const LostRange* loss_at(std::int64_t offset) const {
    const auto found = std::ranges::find_if(
        partition_.lost, [&](const LostRange& lost) { return contains(lost.offsets, offset); });
    return found == partition_.lost.end() ? nullptr : &*found;
  }

  Page::Row offset_row(OffsetRange range) const {
    const LostRange* lost = loss_at(range.first);
    Page::Row cells = row(wording::range(range.first, range.last),
                          [&](std::int32_t broker) { return contents(broker, range.first, lost); });
    if (lost != nullptr) {
      cells.push_back(
          {fmt::format("<- LOST: what epoch {} acknowledged here", lost->leader_epoch), Style::bad});
    } else if (partition_.hw && range.first >= *partition_.hw) {
      cells.push_back({"<- not committed", Style::warning});
    }
    return cells;
  }

  Styled contents(std::int32_t broker, std::int64_t offset, const LostRange* lost) const {
    const ReplicaResult* log = replica(broker);
    if (log == nullptr) return {"-"};
    if (offset < log->log_start) return {"deleted", Style::faint};
    for (const EpochRun& run : log->log) {
      if (!contains(run.offsets, offset)) continue;
      const bool holds_lost = lost != nullptr && lost->leader_epoch == run.leader_epoch;
      return {fmt::format("epoch {}", run.leader_epoch), holds_lost ? Style::bad : Style::plain};
    }
    return {"-"};
  }

  const Result& result_;
  const PartitionResult& partition_;
  std::set<std::int32_t> brokers_;
};

// Lower comes first.
int rank_of(const PartitionResult& partition, const std::set<std::string_view>& with_findings) {
  if (!partition.lost.empty()) return 0;
  if (with_findings.contains(partition.name)) return 1;
  if (!partition.leader || !partition.osr.empty()) return 2;
  return partition.leo > 0 ? 3 : 4;
}

}  // namespace

void write_log_tables(Page& page, const Result& result) {
  if (result.partitions.empty()) return;
  std::set<std::string_view> with_findings;
  for (const Finding& finding : result.findings) with_findings.insert(finding.partition);
  std::vector<std::pair<int, size_t>> ranked;
  ranked.reserve(result.partitions.size());
  for (const PartitionResult& partition : result.partitions) {
    ranked.emplace_back(rank_of(partition, with_findings), ranked.size());
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), max_partitions));

  page.heading("Logs at the end");
  for (const auto& [rank, index] : ranked) LogTable(result, result.partitions[index]).write(page);
  if (const auto rest = static_cast<std::int64_t>(result.partitions.size() - ranked.size()); rest > 0) {
    page.indented(
        {fmt::format("... and {}; --json has all", wording::count(rest, "more partition")), Style::faint});
  }
}

}  // namespace ksim
