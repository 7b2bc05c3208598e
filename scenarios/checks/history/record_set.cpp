#include "scenarios/checks/history/record_set.hpp"

#include <limits>

namespace ksim::checks {

std::int64_t RecordSet::size() const {
  std::int64_t total = 0;
  for (const Run& run : runs_) total += run.size();
  return total;
}

OffsetRange RecordSet::bounds() const {
  OffsetRange range{runs_.front().begin.value, runs_.front().begin.value};
  for (const Run& run : runs_) {
    range.first = std::min(range.first, run.begin.value);
    range.last = std::max(range.last, run.end.value - 1);
  }
  return range;
}

RecordSet RecordSet::between(Offset from, Offset to) const {
  RecordSet part;
  for (const Run& run : runs_) {
    const Run clipped{run.stint, std::max(run.begin, from), std::min(run.end, to)};
    if (clipped.begin < clipped.end) part.runs_.push_back(clipped);
  }
  return part;
}

RecordSet RecordSet::from(Offset first) const {
  return between(first, Offset{std::numeric_limits<std::int64_t>::max()});
}

std::size_t RecordSet::first_touching(Run run) const {
  const auto found = std::partition_point(runs_.begin(), runs_.end(), [run](const Run& candidate) {
    return std::pair(candidate.stint, candidate.end) < std::pair(run.stint, run.begin);
  });
  return static_cast<std::size_t>(found - runs_.begin());
}

std::int64_t RecordSet::count_overlap(Run run) const {
  std::int64_t total = 0;
  for (std::size_t i = first_touching(run); i < runs_.size(); ++i) {
    if (runs_[i].stint != run.stint || runs_[i].begin >= run.end) break;
    total += std::min(runs_[i].end, run.end) - std::max(runs_[i].begin, run.begin);
  }
  return total;
}

void RecordSet::insert(Run run) {
  if (run.begin >= run.end) return;
  const auto first = runs_.begin() + static_cast<std::ptrdiff_t>(first_touching(run));
  auto last = first;
  for (; last != runs_.end() && last->stint == run.stint && last->begin <= run.end; ++last) {
    run.begin = std::min(run.begin, last->begin);
    run.end = std::max(run.end, last->end);
  }
  runs_.insert(runs_.erase(first, last), run);
}

void RecordSet::remove(Run run) {
  if (run.begin >= run.end) return;
  const auto first = runs_.begin() + static_cast<std::ptrdiff_t>(first_touching(run));
  auto last = first;
  while (last != runs_.end() && last->stint == run.stint && last->begin < run.end) ++last;
  if (first == last) return;

  const Run before{run.stint, first->begin, run.begin};
  const Run after{run.stint, run.end, (last - 1)->end};
  auto position = runs_.erase(first, last);
  if (after.begin < after.end) position = runs_.insert(position, after);
  if (before.begin < before.end) runs_.insert(position, before);
}

RecordSet& RecordSet::operator+=(const RecordSet& other) {
  for (const Run& run : other) add(run);
  return *this;
}

RecordSet& RecordSet::operator-=(const RecordSet& other) {
  for (const Run& run : other) remove(run);
  return *this;
}

}  // namespace ksim::checks
