#pragma once

#include <boost/intrusive/list_hook.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sim/disk/file_content.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/kernel/time.hpp"

namespace ksim::sim {

class Directory;
class Disk;
class File;

// Like an open descriptor, a reference outlives a rename or removal. It is void after a power loss.
using FileRef = std::shared_ptr<File>;
using DirectoryRef = std::shared_ptr<Directory>;

// What files and directories have in common. Changes throw IoError on a failing or full disk.
class Inode : public std::enable_shared_from_this<Inode> {
 public:
  Inode(const Inode&) = delete;
  Inode& operator=(const Inode&) = delete;

  bool is_directory() const { return is_directory_; }

 protected:
  Inode(Disk& disk, bool is_directory) : disk_(disk), is_directory_(is_directory) {}
  ~Inode() = default;

  friend class Directory;

  Disk& disk_;
  std::uint64_t last_change_ = 0;  // Number of the newest journal record that concerns this inode.
  bool is_directory_;
};

// Reads and writes go to the page cache and never block.
class File : public Inode {
 public:
  explicit File(Disk& disk);

  std::uint64_t size() const { return content_.size(); }
  // This many leading bytes are sure to survive a power loss.
  std::uint64_t synced_size() const { return synced_size_; }
  Time modified() const { return modified_; }

  const FileContent& content() const { return content_; }
  Bytes read(std::uint64_t position, std::size_t length) const { return content_.read(position, length); }
  Bytes read_all() const { return content_.read(0, size()); }
  std::string read_text() const;

  void append(Bytes bytes);
  void append_copy(ByteSpan bytes);
  void append_text(std::string_view text);
  // Only ever shortens.
  void truncate(std::uint64_t size);

  // fsync: blocks the calling fiber until what was written before the call is durable, together
  // with the file's name and its parents' names. Takes no time if that is so already.
  void sync();

 private:
  friend class Disk;
  friend class Journal;
  using DirtyHook =
      boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

  void mark_synced(std::uint64_t size);

  FileContent content_;
  std::uint64_t synced_size_ = 0;
  std::uint64_t written_after_ = 0;  // The newest journal record at the time of the last append.
  Time modified_;
  Time dirty_since_;
  DirtyHook dirty_hook_;
};

class Directory : public Inode {
 public:
  using Entries = std::map<std::string, std::shared_ptr<Inode>, std::less<>>;

  explicit Directory(Disk& disk) : Inode(disk, true) {}

  // In name order.
  const Entries& entries() const { return entries_; }
  // Null if there is no such file, or no such directory.
  FileRef find_file(std::string_view name) const;
  DirectoryRef find_directory(std::string_view name) const;

  // An empty file, which replaces any entry of that name.
  FileRef create_file(std::string_view name);
  FileRef open_or_create_file(std::string_view name);
  DirectoryRef open_or_create_directory(std::string_view name);
  // Atomic; replaces `to`. Throws IoError if `from` does not exist.
  void rename(std::string_view from, std::string_view to);
  // A directory goes with all that it holds. A missing name is no error.
  void remove(std::string_view name);

  // fsync: blocks the calling fiber until the entries are durable; the files' bytes need not be.
  void sync();

 private:
  friend class Disk;
  friend class Journal;

  std::shared_ptr<Inode> find(std::string_view name) const;
  // Points `name` at `inode`, or at nothing if that is null. Returns what it pointed at.
  std::shared_ptr<Inode> exchange(std::string_view name, std::shared_ptr<Inode> inode);
  void link(std::string_view name, const std::shared_ptr<Inode>& inode, std::string_view moved_from = {});

  Entries entries_;
};

}  // namespace ksim::sim
