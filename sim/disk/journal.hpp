#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/disk/file.hpp"

namespace ksim::sim {

// Changes to directory entries and file lengths that are not durable yet. As on ext4 and XFS, they
// become durable in the order in which they were made, so a power loss undoes the newest ones.
class Journal {
 public:
  struct EntryChange {
    DirectoryRef directory;
    std::string name;
    std::shared_ptr<Inode> replaced;
    std::string moved_from;  // Empty unless this was a rename.
  };
  struct Truncation {
    FileRef file;
    std::uint64_t size;
    std::vector<Bytes> synced_bytes_cut;
  };
  using Change = std::variant<EntryChange, Truncation>;

  // Returns the record's number; the first is 1.
  std::uint64_t add(Time now, Change change);
  std::uint64_t newest() const { return committed_ + pending_.size(); }
  bool is_committed(std::uint64_t number) const { return number <= committed_; }
  std::size_t pending() const { return pending_.size(); }
  std::optional<Time> pending_since() const;

  void commit_through(std::uint64_t number);
  // Undoes the newest `count` changes and commits the rest.
  void crash(std::size_t count);

 private:
  struct Record {
    Time made;
    Change change;
  };

  static void undo(EntryChange& change);
  static void undo(Truncation& change);

  std::vector<Record> pending_;
  std::uint64_t committed_ = 0;
};

}  // namespace ksim::sim
