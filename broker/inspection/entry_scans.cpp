// The files that are tables of fixed-size entries: the three indexes and the producer snapshot.

#include <fmt/format.h>

#include <array>

#include "broker/inspection/scan.hpp"
#include "broker/log/index_file.hpp"
#include "broker/log/producer_snapshot.hpp"

namespace ksim::inspection {
namespace {

// Calls accept(position, bytes), which says what is wrong with that entry, if anything. Kafka fills an active
// index with zeros, so they are damage only if an entry follows them.
template <size_t entry_size>
void scan_entries(Scan& scan, bool may_start_with_zeros, auto accept) {
  const auto offer = [&](uint64_t position, const std::array<char, entry_size>& bytes) {
    const std::string_view cause = accept(position, bytes.data());
    if (cause.empty()) {
      ++scan.totals.entries;
    } else {
      scan.report(position, std::string(cause));
    }
  };
  uint64_t zeros = 0;
  for (std::array<char, entry_size> bytes{}; scan.remaining() >= entry_size;) {
    const uint64_t position = scan.position;
    scan.read(bytes);
    if (is_all_zeros(as_chars(bytes))) {
      zeros += entry_size;
      continue;
    }
    if (may_start_with_zeros && position == entry_size && zeros > 0) {
      offer(0, {});
    } else if (zeros > 0) {
      scan.report(position - zeros, fmt::format("{} bytes of zeros stand before further entries", zeros));
    }
    zeros = 0;
    offer(position, bytes);
  }
  scan.totals.padding_bytes = zeros;
  if (scan.remaining() > 0) scan.give_up(scan.position, "the file ends inside an entry");
}

template <class Index>
auto index_entry(const char* bytes) {
  using Key = decltype(Index::Entry::key);
  return typename Index::Entry{load_big_endian<Key>(bytes), load_big_endian<int32_t>(bytes + sizeof(Key))};
}

int64_t absolute_offset(const Scan& scan, int32_t relative) {
  return wrapping_add(scan.name.base_offset.value_or(Offset{0}).value, relative);
}

}  // namespace

void scan_offset_index(Scan& scan) {
  OffsetIndex::Entry last{-1, -1};
  scan_entries<OffsetIndex::entry_size>(scan, false, [&](uint64_t position, const char* bytes) {
    const auto entry = index_entry<OffsetIndex>(bytes);
    scan.listener.on_entry(position,
                           {{{"offset", absolute_offset(scan, entry.key)}, {"log_position", entry.value}}});
    if (entry.key < 0 || entry.value < 0) return "the entry's offset or position is negative";
    const auto previous = std::exchange(last, entry);
    return entry.key > previous.key && entry.value > previous.value
               ? ""
               : "the entry's offset or position is not above the previous entry's";
  });
}

void scan_time_index(Scan& scan) {
  TimeIndex::Entry last{no_timestamp, 0};
  scan_entries<TimeIndex::entry_size>(scan, true, [&](uint64_t position, const char* bytes) {
    const auto entry = index_entry<TimeIndex>(bytes);
    scan.listener.on_entry(position,
                           {{{"timestamp", entry.key}, {"offset", absolute_offset(scan, entry.value)}}});
    if (entry.key < 0 || entry.value < 0) return "the entry's timestamp or offset is negative";
    const auto previous = std::exchange(last, entry);
    return entry.key > previous.key && entry.value >= previous.value
               ? ""
               : "the entry's timestamp or offset does not follow the previous entry's";
  });
}

// An entry is a version and four numbers of an aborted transaction, in the order of the abort markers.
void scan_transaction_index(Scan& scan) {
  constexpr size_t entry_size = sizeof(int16_t) + 4 * sizeof(int64_t);
  int64_t previous_marker = -1;
  scan_entries<entry_size>(scan, true, [&](uint64_t position, const char* bytes) {
    if (load_big_endian<int16_t>(bytes) != 0) return "the entry's version is not 0";
    const auto number = [&](size_t index) {
      return load_big_endian<int64_t>(bytes + sizeof(int16_t) + index * sizeof(int64_t));
    };
    const int64_t first = number(1);
    const int64_t marker = number(2);
    scan.listener.on_entry(position, {{{"producer_id", number(0)},
                                       {"first_offset", first},
                                       {"last_offset", marker},
                                       {"last_stable_offset", number(3)}}});
    const bool rises = std::exchange(previous_marker, marker) < marker;
    return rises && first <= marker ? "" : "the entry's offsets are out of order";
  });
}

void scan_producer_snapshot(Scan& scan) {
  if (scan.size > max_held_size) {
    return scan.give_up(0, fmt::format("the snapshot is above the limit of {} MiB", max_held_size >> 20));
  }
  std::string bytes(scan.size, '\0');
  scan.read(bytes);
  const auto entries = producer_snapshot::decode(bytes);
  if (!entries) return scan.give_up(0, "the snapshot's version, size or checksum is wrong");
  for (const producer_snapshot::Entry& entry : *entries) {
    scan.listener.on_entry(
        producer_snapshot::header_size + scan.totals.entries * producer_snapshot::entry_size,
        {{{"producer_id", entry.id.value},
          {"producer_epoch", entry.epoch.value},
          {"last_sequence", entry.last_sequence},
          {"last_offset", entry.last_offset.value},
          {"offset_delta", entry.offset_delta},
          {"timestamp", entry.timestamp},
          {"coordinator_epoch", entry.coordinator_epoch},
          {"transaction_first_offset", entry.transaction_first_offset.value}}});
    ++scan.totals.entries;
  }
}

}  // namespace ksim::inspection
