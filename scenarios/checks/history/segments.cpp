#include "scenarios/checks/history/segments.hpp"

#include <cstdint>
#include <optional>

namespace ksim::checks {
namespace {

void for_each_batch_in(const sim::File& segment, const std::function<void(BatchView)>& visit) {
  for (std::uint64_t position = 0; segment.size() - position >= batch_header_size;) {
    const sim::Bytes prefix = segment.read(position, batch_prefix_size);
    const std::size_t size =
        batch_prefix_size + load_big_endian<std::uint32_t>(&prefix.text()[batch_layout::length]);
    if (size > segment.size() - position) return;
    const sim::Bytes bytes = segment.read(position, size);
    const std::optional<BatchView> batch = BatchView::parse(bytes.text());
    if (!batch) return;
    visit(*batch);
    position += size;
  }
}

}  // namespace

void for_each_batch_on_disk(const sim::Disk& disk, std::string_view partition,
                            const std::function<void(BatchView)>& visit) {
  const sim::DirectoryRef directory = disk.root().find_directory(partition);
  if (!directory) return;
  // Names are zero-padded base offsets, so name order is offset order.
  for (const auto& [name, inode] : directory->entries()) {
    if (name.ends_with(".log") && !inode->is_directory())
      for_each_batch_in(*directory->find_file(name), visit);
  }
}

}  // namespace ksim::checks
