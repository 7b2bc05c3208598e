#include "scenarios/checks/history/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/text/wording.hpp"

namespace ksim::checks {
namespace {

std::string_view name_of(Check check) {
  switch (check) {
    case Check::lost_write: return "lost-write";
    case Check::leader_completeness: return "leader-completeness";
    case Check::isr_completeness: return "isr-completeness";
    case Check::consistent_read: return "consistent-read";
    case Check::log_matching: return "log-matching";
    case Check::duplicate: return "duplicate";
    case Check::reorder: return "reorder";
    case Check::offset_order: return "offset-order";
    case Check::hw_bound: return "hw-bound";
    case Check::hw_monotonic: return "hw-monotonic";
    case Check::leader_per_epoch: return "leader-per-epoch";
    case Check::replica_sets: return "replica-sets";
    case Check::election_safety: return "election-safety";
    case Check::metadata_log_matching: return "metadata-log-matching";
    case Check::convergence: break;
  }
  return "convergence";
}

void include(Finding& finding, const RecordSet& records) {
  if (records.empty()) return;
  const OffsetRange range = records.bounds();
  const OffsetRange known = finding.offsets.value_or(range);
  finding.offsets = OffsetRange{std::min(known.first, range.first), std::max(known.last, range.last)};
  finding.records += records.size();
}

}  // namespace

std::string Findings::time_text(sim::Time time) const {
  return wording::moment(std::max(time, origin_) - origin_);
}

void Findings::add(Check check, std::string_view partition, Verdict verdict, const RecordSet& records,
                   std::int64_t never_stored) {
  violated_ = violated_ || !verdict.permitted();
  Series& series = series_[{check, verdict.kind, std::string(partition)}];
  if (series.listed >= most_listed && check != Check::lost_write) {
    verdict.cause = fmt::format("more like the {} before it, not listed one by one", most_listed);
  }
  if (series.listed == 0 || entries_[series.latest].finding.cause != verdict.cause) {
    series = {entries_.size(), series.listed + 1};
    entries_.push_back({check, Finding{.check = std::string(name_of(check)),
                                       .kind = verdict.kind,
                                       .partition = std::string(partition),
                                       .at_ms = millis(verdict.at),
                                       .cause = std::move(verdict.cause)}});
  }
  include(entries_[series.latest].finding, records);
  entries_[series.latest].finding.records += never_stored;
}

std::vector<Finding> Findings::in_time_order() const {
  std::vector<std::tuple<std::int64_t, Check, std::size_t>> order;
  order.reserve(entries_.size());
  for (const Entry& entry : entries_) order.emplace_back(entry.finding.at_ms, entry.check, order.size());
  std::ranges::sort(order);
  std::vector<Finding> findings;
  findings.reserve(order.size());
  for (const auto& [at_ms, check, index] : order) findings.push_back(entries_[index].finding);
  return findings;
}

std::int64_t Findings::millis(sim::Time time) const {
  return sim::to_millis(std::max(time, origin_) - origin_);
}

}  // namespace ksim::checks
