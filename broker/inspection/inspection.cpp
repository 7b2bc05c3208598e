#include "broker/inspection/inspection.hpp"

#include <array>
#include <utility>

#include "broker/inspection/scan.hpp"
#include "broker/log/checkpoint_file.hpp"
#include "broker/log/file_names.hpp"

namespace ksim::inspection {

std::optional<FileName> parse_file_name(std::string_view name) {
  // Kafka adds these while it deletes or compacts a segment.
  for (const std::string_view passing : {".deleted", ".cleaned", ".swap"}) {
    if (name.ends_with(passing)) name.remove_suffix(passing.size());
  }
  constexpr auto kinds = std::to_array<std::pair<std::string_view, FileKind>>({
      {log_suffix, FileKind::segment},
      {".checkpoint", FileKind::segment},  // A snapshot of KRaft's metadata is batches too.
      {index_suffix, FileKind::offset_index},
      {time_index_suffix, FileKind::time_index},
      {".txnindex", FileKind::transaction_index},
      {producer_snapshot_suffix, FileKind::producer_snapshot},
  });
  constexpr size_t offset_digits = 20;
  for (const auto& [suffix, kind] : kinds) {
    if (!name.ends_with(suffix)) continue;
    name.remove_suffix(suffix.size());
    const auto offset = parse_decimal<int64_t>(name);
    if (name.size() != offset_digits || !offset || *offset < 0) return FileName{kind, std::nullopt};
    return FileName{kind, Offset{*offset}};
  }
  return std::nullopt;
}

Totals inspect(const FileName& name, std::istream& file, uint64_t size, Listener& listener) {
  Scan scan{name, file, size, listener};
  switch (name.kind) {
    case FileKind::segment: scan_segment(scan); break;
    case FileKind::offset_index: scan_offset_index(scan); break;
    case FileKind::time_index: scan_time_index(scan); break;
    case FileKind::transaction_index: scan_transaction_index(scan); break;
    case FileKind::producer_snapshot: scan_producer_snapshot(scan); break;
  }
  return scan.totals;
}

bool starts_like_a_segment(std::istream& file) {
  std::array<char, batch_layout::magic + 1> start{};
  file.read(start.data(), start.size());
  return static_cast<uint8_t>(start.back()) <= batch_layout::magic_value;
}

}  // namespace ksim::inspection
