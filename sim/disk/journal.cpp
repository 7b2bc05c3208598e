#include "sim/disk/journal.hpp"

#include <algorithm>
#include <utility>

namespace ksim::sim {

std::uint64_t Journal::add(Time now, Change change) {
  pending_.push_back({now, std::move(change)});
  return newest();
}

std::optional<Time> Journal::pending_since() const {
  if (pending_.empty()) return std::nullopt;
  return pending_.front().made;
}

void Journal::commit_through(std::uint64_t number) {
  if (is_committed(number)) return;
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(number - committed_));
  committed_ = number;
}

void Journal::crash(std::size_t count) {
  std::for_each_n(pending_.rbegin(), count,
                  [](Record& record) { std::visit([](auto& change) { undo(change); }, record.change); });
  commit_through(newest());
}

void Journal::undo(EntryChange& change) {
  auto linked = change.directory->exchange(change.name, std::move(change.replaced));
  if (!change.moved_from.empty()) change.directory->exchange(change.moved_from, std::move(linked));
}

void Journal::undo(Truncation& change) {
  File& file = *change.file;
  file.content_.truncate(change.size);
  for (Bytes& bytes : change.synced_bytes_cut) file.content_.append(std::move(bytes));
  file.mark_synced(file.size());
}

}  // namespace ksim::sim
