#include "sim/disk/disk.hpp"

#include <algorithm>
#include <utility>

#include "sim/disk/disk_events.hpp"

namespace ksim::sim {
namespace {

constexpr const char* device_error = "Input/output error";

void walk_directory(const Directory& directory, const std::string& prefix,
                    const std::function<void(const std::string&, const File&)>& visit) {
  for (const auto& [name, inode] : directory.entries()) {
    if (inode->is_directory()) {
      walk_directory(static_cast<const Directory&>(*inode), prefix + name + '/', visit);
    } else {
      visit(prefix + name, static_cast<const File&>(*inode));
    }
  }
}

}  // namespace

Disk::Disk(Host& host, DiskSettings settings)
    : simulation_(host.simulation()),
      host_(host.id()),
      random_(simulation_.random(host.name() + "/disk")),
      root_(std::make_shared<Directory>(*this)),
      writeback_timer_(simulation_, [this] { write_back(); }),
      reconfigured_(simulation_) {
  configure(settings);
}

void Disk::configure(const DiskSettings& settings) {
  settings_ = settings;
  impaired_ = settings.stalled || settings.failing || settings.access_latency > Duration::zero();
  reconfigured_.notify();
  schedule_writeback();
}

void Disk::walk(const std::function<void(const std::string&, const File&)>& visit) const {
  walk_directory(*root_, "", visit);
}

std::pair<DirectoryRef, std::string_view> Disk::resolve(std::string_view path) const {
  DirectoryRef directory = root_;
  for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/')) {
    directory = directory->find_directory(path.substr(0, slash));
    if (!directory) break;
    path.remove_prefix(slash + 1);
  }
  return {directory, path};
}

FileRef Disk::find_file(std::string_view path) const {
  const auto [directory, name] = resolve(path);
  return directory ? directory->find_file(name) : nullptr;
}

std::uint64_t Disk::used_bytes() const {
  std::uint64_t used = 0;
  walk([&](const std::string& /*path*/, const File& file) { used += file.size(); });
  return used;
}

bool Disk::admit_change(std::uint64_t growth) {
  if (simulation_.running_dead_process()) return false;
  if (settings_.failing) fail(device_error);
  if (growth > 0) reserve_space(growth);
  return true;
}

void Disk::reserve_space(std::uint64_t growth) {
  const auto exceeds_capacity = [&] {
    return settings_.capacity && used_estimate_ + growth > *settings_.capacity;
  };
  if (exceeds_capacity()) used_estimate_ = used_bytes();
  if (settings_.full || exceeds_capacity()) fail(disk_full_error);
  used_estimate_ += growth;
}

void Disk::fail(const char* cause) {
  simulation_.emit(host_, DiskErrorRaised{cause});
  throw IoError(cause);
}

void Disk::wait_for_device(Duration latency) {
  if (latency > Duration::zero()) simulation_.sleep(latency);
  reconfigured_.wait([this] { return !settings_.stalled || settings_.failing; });
  if (settings_.failing) fail(device_error);
}

void Disk::mark_dirty(File& file) {
  file.modified_ = simulation_.now();
  file.written_after_ = journal_.newest();
  if (file.dirty_hook_.is_linked()) return;
  file.dirty_since_ = file.modified_;
  dirty_.push_back(file);
  if (!writeback_timer_.pending()) schedule_writeback();
}

std::uint64_t Disk::record(Journal::Change change) {
  const std::uint64_t number = journal_.add(simulation_.now(), std::move(change));
  if (!writeback_timer_.pending()) schedule_writeback();
  return number;
}

// The part that every fsync shares: the file system commits its whole journal, not just one file's part.
void Disk::sync_journal() {
  const std::uint64_t newest = journal_.newest();
  wait_for_device(settings_.fsync);
  journal_.commit_through(newest);
}

void Disk::schedule_writeback() {
  Time oldest = journal_.pending_since().value_or(never);
  if (!dirty_.empty()) oldest = std::min(oldest, dirty_.front().dirty_since_);
  if (oldest == never || settings_.writeback >= forever || settings_.stalled || settings_.failing) {
    writeback_timer_.cancel();
  } else {
    writeback_timer_.arm_at(oldest + settings_.writeback);
  }
}

// The timer is not moved when fsync gets there first, so it may find nothing old enough.
void Disk::write_back() {
  const Time expired = simulation_.now() - settings_.writeback;
  bool commit = journal_.pending_since().value_or(never) <= expired;
  while (!dirty_.empty() && dirty_.front().dirty_since_ <= expired) {
    dirty_.front().mark_synced(dirty_.front().size());
    commit = true;
  }
  if (commit) journal_.commit_through(journal_.newest());
  schedule_writeback();
}

void Disk::flush_all() {
  while (!dirty_.empty()) dirty_.front().mark_synced(dirty_.front().size());
  journal_.commit_through(journal_.newest());
  writeback_timer_.cancel();
}

}  // namespace ksim::sim
