// The ways in which a Disk loses or corrupts data.

#include <algorithm>

#include "sim/disk/disk.hpp"
#include "sim/disk/disk_events.hpp"

namespace ksim::sim {
namespace {

constexpr std::uint64_t page_size = 4096;

// Neither end is rare, so that whole and empty files are tried as well as torn ones.
std::uint64_t some_of(Random& random, std::uint64_t count) {
  switch (random.below(4)) {
    case 0: return 0;
    case 1: return count;
    default: return random.below(count + 1);
  }
}

Bytes zero_page() {
  MutableBytes page(page_size);
  std::ranges::fill(page.span(), 0);
  return page.freeze();
}

// Turns some pages to zeros from `position` on, as when later pages reach the disk first.
// Returns the number of bytes affected.
std::uint64_t drop_pages(FileContent& content, std::uint64_t position, Random& random) {
  const FileContent written = content;
  const Bytes zeros = zero_page();
  std::uint64_t dropped = 0;
  content.truncate(position);
  while (position < written.size()) {
    const std::uint64_t length = std::min(page_size - position % page_size, written.size() - position);
    const bool drop = random.one_in(4);
    content.append(drop ? zeros.slice(0, length) : written.read(position, length));
    if (drop) dropped += length;
    position += length;
  }
  return dropped;
}

}  // namespace

void Disk::power_loss(Keep keep) {
  UnsyncedDataLost lost;
  if (keep != Keep::all) {
    lost.metadata_changes = keep == Keep::none ? journal_.pending() : some_of(random_, journal_.pending());
    const std::uint64_t last_survivor = journal_.newest() - lost.metadata_changes;
    journal_.crash(lost.metadata_changes);
    for (File& file : dirty_) {
      const std::uint64_t unsynced = file.size() - file.synced_size_;
      // A file's new length is metadata too, so it cannot outlive a change that was made before it.
      const bool lose_all = keep == Keep::none || file.written_after_ > last_survivor;
      const std::uint64_t cut = lose_all ? unsynced : some_of(random_, unsynced);
      file.content_.truncate(file.size() - cut);
      lost.bytes += cut;
      if (cut < unsynced && random_.one_in(2))
        lost.bytes += drop_pages(file.content_, file.synced_size_, random_);
    }
  }
  flush_all();
  used_estimate_ = used_bytes();
  if (lost.bytes > 0 || lost.metadata_changes > 0) simulation_.emit(host_, lost);
}

void Disk::wipe() {
  const DiskWiped wiped{used_bytes()};
  flush_all();
  root_->entries_.clear();
  simulation_.emit(host_, wiped);
}

void Disk::flip_bit(File& file, std::uint64_t bit) {
  KSIM_ASSERT(bit / 8 < file.size());
  MutableBytes byte(1);
  file.content_.copy_to(bit / 8, byte.span());
  *byte.data() ^= static_cast<std::uint8_t>(1U << (bit % 8));
  file.content_.overwrite(bit / 8, byte.freeze());
  announce_damage(file);
}

void Disk::cut_bytes(File& file, std::uint64_t count) {
  journal_.commit_through(journal_.newest());
  file.content_.truncate(file.size() - std::min(count, file.size()));
  file.mark_synced(file.synced_size_);
  announce_damage(file);
}

void Disk::remove_file(std::string_view path) {
  journal_.commit_through(journal_.newest());
  const auto [directory, name] = resolve(path);
  if (directory && directory->exchange(name, nullptr)) simulation_.emit(host_, DiskDamaged{path});
}

void Disk::announce_damage(const File& damaged) {
  std::string found;
  walk([&](const std::string& path, const File& file) {
    if (&file == &damaged) found = path;
  });
  simulation_.emit(host_, DiskDamaged{found});
}

}  // namespace ksim::sim
