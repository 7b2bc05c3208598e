#pragma once

#include <boost/intrusive/list.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "sim/disk/file.hpp"
#include "sim/disk/journal.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/kernel/timer.hpp"

namespace ksim::sim {

class IoError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* disk_full_error = "No space left on device";

struct DiskSettings {
  // How long data stays dirty before the operating system writes it out; `forever` means never.
  Duration writeback = std::chrono::seconds(30);
  Duration fsync = std::chrono::milliseconds(2);
  // In bytes. A write that does not fit throws IoError.
  std::optional<std::uint64_t> capacity;
  // No file can grow, whatever the capacity.
  bool full = false;
  // A slow disk: the time that each access() takes.
  Duration access_latency{0};
  // Until this is cleared, access() and fsync do not return, and nothing is written back.
  bool stalled = false;
  // access(), fsync and every change throw IoError, and nothing is written back.
  bool failing = false;
};

// What a power loss leaves of the changes that were not synced.
enum class Keep { none, all, random };

// One host's file system and page cache. It must outlive the host's processes.
class Disk {
 public:
  explicit Disk(Host& host, DiskSettings settings = {});
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;

  Directory& root() { return *root_; }
  const Directory& root() const { return *root_; }

  // Call in a fiber before using files: this is where a slow, stalled or failing disk is felt.
  void access() {
    if (impaired_) wait_for_device(settings_.access_latency);
  }
  // True if access() would block or throw.
  bool impaired() const { return impaired_; }

  // The rest is for whoever runs the simulation. None of it blocks or throws IoError.

  const DiskSettings& settings() const { return settings_; }
  void configure(const DiskSettings& settings);

  // Makes everything durable now, directory entries included.
  void flush_all();
  // End the host's process before these two.
  void power_loss(Keep keep);
  void wipe();

  // Damage to the medium, which is durable at once. `bit` counts from the start of the file, and
  // must lie inside it; a cut of more bytes than there are empties the file.
  void flip_bit(File& file, std::uint64_t bit);
  void cut_bytes(File& file, std::uint64_t count);
  // A missing file is no error.
  void remove_file(std::string_view path);

  // Visits every file in name order, with its path, such as "orders-0/partition.metadata".
  void walk(const std::function<void(const std::string& path, const File& file)>& visit) const;
  // Null if there is no such file.
  FileRef find_file(std::string_view path) const;
  std::uint64_t used_bytes() const;

 private:
  friend class Directory;
  friend class File;
  using DirtyFiles =
      boost::intrusive::list<File, boost::intrusive::member_hook<File, File::DirtyHook, &File::dirty_hook_>,
                             boost::intrusive::constant_time_size<false>>;

  // The directory that holds the file, or null, and the file's own name.
  std::pair<DirectoryRef, std::string_view> resolve(std::string_view path) const;

  // False for a dead process, whose changes are ignored.
  bool admit_change(std::uint64_t growth);
  void reserve_space(std::uint64_t growth);
  [[noreturn]] void fail(const char* cause);
  void wait_for_device(Duration latency);

  void mark_dirty(File& file);
  std::uint64_t record(Journal::Change change);
  void sync_journal();
  void write_back();
  void schedule_writeback();
  void announce_damage(const File& damaged);

  Simulation& simulation_;
  HostId host_;
  DiskSettings settings_;
  bool impaired_ = false;
  // Never too low. It is made exact whenever it seems to exceed the capacity.
  std::uint64_t used_estimate_ = 0;
  Random random_;
  DirectoryRef root_;
  Journal journal_;
  DirtyFiles dirty_;  // Oldest first.
  Timer writeback_timer_;
  Signal reconfigured_;
};

}  // namespace ksim::sim
