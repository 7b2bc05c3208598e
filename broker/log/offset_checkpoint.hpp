#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/log/file_names.hpp"
#include "broker/log/log.hpp"

namespace ksim {

using LogsByName = std::map<LogName, std::shared_ptr<Log>>;

// A file in the log directory with one offset for each log.
class OffsetCheckpoint {
 public:
  using Offsets = std::map<LogName, Offset>;

  OffsetCheckpoint(const LogContext& context, sim::Directory& directory, std::string_view name)
      : has_(context.has()), directory_(directory), name_(name), mutex_(context.process()) {}

  // Throws sim::IoError if the file is malformed.
  Offsets read() const;
  // Leaves out the logs whose offset is -1. Waits for fsync.
  void write(const LogsByName& logs, Offset (*offset_of)(const Log&));
  // Call it whenever `logs` gains or loses one.
  void forget_logs() {
    entries_.clear();
    names_.clear();
    content_ = {};
  }

 private:
  struct Entry {
    const Log* log = nullptr;
    /// How much of `names_` is its own: "orders 0 ".
    std::size_t name_size = 0;
    Offset offset;
  };

  bool refresh_entries(const LogsByName& logs, Offset (*offset_of)(const Log&));
  sim::Bytes format() const;

  const Switches& has_;
  sim::Directory& directory_;
  std::string_view name_;
  sim::Mutex mutex_;
  // What was written last, so that an idle broker need neither walk the map nor format it again.
  std::vector<Entry> entries_;
  std::string names_;
  sim::Bytes content_;
};

}  // namespace ksim
