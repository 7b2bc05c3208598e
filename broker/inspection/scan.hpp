#pragma once

#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <utility>

#include "broker/inspection/inspection.hpp"

namespace ksim::inspection {

// One pass over one file.
struct Scan {
  const FileName& name;
  std::istream& file;
  uint64_t size;
  Listener& listener;
  uint64_t position = 0;
  Totals totals;

  uint64_t remaining() const { return size - position; }

  void read(std::span<char> into) {
    if (!file.read(into.data(), static_cast<std::streamsize>(into.size()))) {
      throw ReadError("cannot read beyond byte " + std::to_string(position));
    }
    position += into.size();
  }

  void report(uint64_t at, std::string cause) {
    ++totals.damaged;
    listener.on_damage({at, std::move(cause)});
  }

  void give_up(uint64_t at, std::string cause) {
    report(at, std::move(cause));
    totals.unread_bytes = size - at;
  }
};

void scan_segment(Scan& scan);
void scan_offset_index(Scan& scan);
void scan_time_index(Scan& scan);
void scan_transaction_index(Scan& scan);
void scan_producer_snapshot(Scan& scan);

inline bool is_all_zeros(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace ksim::inspection
