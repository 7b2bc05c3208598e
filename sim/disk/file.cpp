#include "sim/disk/file.hpp"

#include <algorithm>
#include <utility>

#include "sim/disk/disk.hpp"

namespace ksim::sim {

File::File(Disk& disk) : Inode(disk, false), modified_(disk.simulation_.now()) {}

std::string File::read_text() const { return std::string(read_all().text()); }

void File::append(Bytes bytes) {
  if (bytes.empty() || !disk_.admit_change(bytes.size())) return;
  content_.append(std::move(bytes));
  disk_.mark_dirty(*this);
}

void File::append_copy(ByteSpan bytes) {
  if (bytes.empty() || !disk_.admit_change(bytes.size())) return;
  content_.append_copy(bytes);
  disk_.mark_dirty(*this);
}

void File::append_text(std::string_view text) { append(Bytes::copy_of(text)); }

void File::truncate(std::uint64_t size) {
  if (size >= this->size() || !disk_.admit_change(0)) return;
  content_.truncate(std::max(size, synced_size_));
  if (size < synced_size_) {
    auto self = std::static_pointer_cast<File>(shared_from_this());
    last_change_ = disk_.record(Journal::Truncation{std::move(self), size, content_.extents_from(size)});
    content_.truncate(size);
  }
  modified_ = disk_.simulation_.now();
  mark_synced(synced_size_);
}

void File::sync() {
  if (!disk_.admit_change(0)) return;
  const std::uint64_t written = size();
  if (written == synced_size_ && disk_.journal_.is_committed(last_change_)) return disk_.access();
  const auto keep_alive = shared_from_this();
  disk_.sync_journal();
  mark_synced(std::max(written, synced_size_));
}

void File::mark_synced(std::uint64_t size) {
  synced_size_ = std::min(size, this->size());
  if (synced_size_ == this->size()) dirty_hook_.unlink();
}

std::shared_ptr<Inode> Directory::find(std::string_view name) const {
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? nullptr : entry->second;
}

FileRef Directory::find_file(std::string_view name) const {
  const auto inode = find(name);
  return inode && !inode->is_directory() ? std::static_pointer_cast<File>(inode) : nullptr;
}

DirectoryRef Directory::find_directory(std::string_view name) const {
  const auto inode = find(name);
  return inode && inode->is_directory() ? std::static_pointer_cast<Directory>(inode) : nullptr;
}

FileRef Directory::create_file(std::string_view name) {
  auto file = std::make_shared<File>(disk_);
  link(name, file);
  return file;
}

FileRef Directory::open_or_create_file(std::string_view name) {
  FileRef file = find_file(name);
  return file ? file : create_file(name);
}

DirectoryRef Directory::open_or_create_directory(std::string_view name) {
  DirectoryRef directory = find_directory(name);
  if (!directory) {
    directory = std::make_shared<Directory>(disk_);
    link(name, directory);
  }
  return directory;
}

void Directory::rename(std::string_view from, std::string_view to) {
  if (!disk_.admit_change(0)) return;
  const auto inode = find(from);
  if (!inode) disk_.fail("No such file or directory");
  if (from != to) link(to, inode, from);
}

void Directory::remove(std::string_view name) {
  if (entries_.contains(name)) link(name, nullptr);
}

void Directory::sync() {
  if (!disk_.admit_change(0)) return;
  if (disk_.journal_.is_committed(last_change_)) return disk_.access();
  disk_.sync_journal();
}

std::shared_ptr<Inode> Directory::exchange(std::string_view name, std::shared_ptr<Inode> inode) {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) {
    if (inode) entries_.emplace(name, std::move(inode));
    return nullptr;
  }
  entry->second.swap(inode);
  if (!entry->second) entries_.erase(entry);
  return inode;
}

void Directory::link(std::string_view name, const std::shared_ptr<Inode>& inode,
                     std::string_view moved_from) {
  if (!disk_.admit_change(0)) return;
  // The names are copied first, because the views may point into entries that are about to go.
  Journal::EntryChange change{std::static_pointer_cast<Directory>(shared_from_this()), std::string(name),
                              nullptr, std::string(moved_from)};
  change.replaced = exchange(change.name, inode);
  if (!change.moved_from.empty()) exchange(change.moved_from, nullptr);
  last_change_ = disk_.record(std::move(change));
  if (inode) inode->last_change_ = last_change_;
}

}  // namespace ksim::sim
