#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "broker/protocol/primitives.hpp"
#include "sim/disk/file.hpp"

namespace ksim {

// A file of fixed-size entries whose keys and values both rise. It holds nothing but its entries,
// where Kafka pads the active segment's indexes with zeros.
template <class Key>
class IndexFile {
 public:
  struct Entry {
    Key key;
    std::int32_t value;
  };
  static constexpr std::int32_t entry_size = sizeof(Key) + sizeof(std::int32_t);

  explicit IndexFile(sim::FileRef file) : file_(std::move(file)) {
    keep_first(static_cast<std::int32_t>(file_->size() / entry_size));
  }

  const sim::FileRef& file() const { return file_; }
  std::int32_t count() const { return count_; }

  std::optional<Entry> last() const { return entry_before(count_); }
  // The last entry whose key is at most `key`.
  std::optional<Entry> floor(std::int64_t key) const {
    return entry_before(count_leading([&](Entry entry) { return entry.key <= key; }));
  }

  void append(Entry entry) {
    std::array<std::uint8_t, entry_size> bytes{};
    store_big_endian(bytes.data(), entry.key);
    store_big_endian(bytes.data() + sizeof(Key), entry.value);
    file_->append_copy(bytes);
    ++count_;
  }
  template <class Predicate>
  void keep_while(Predicate holds) {
    keep_first(count_leading(holds));
  }
  void clear() { keep_first(0); }

 private:
  std::optional<Entry> entry_before(std::int32_t slot) const {
    if (slot == 0) return std::nullopt;
    std::array<std::uint8_t, entry_size> bytes{};
    file_->content().copy_to(static_cast<std::uint64_t>(slot - 1) * entry_size, bytes);
    return Entry{load_big_endian<Key>(bytes.data()),
                 load_big_endian<std::int32_t>(bytes.data() + sizeof(Key))};
  }

  // By hand, because a damaged index need not be sorted, and the standard searches require that.
  template <class Predicate>
  std::int32_t count_leading(Predicate holds) const {
    std::int32_t low = 0;
    for (std::int32_t high = count_; low < high;) {
      const std::int32_t middle = high - (high - low) / 2;
      if (holds(*entry_before(middle))) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  void keep_first(std::int32_t count) {
    file_->truncate(static_cast<std::uint64_t>(count) * entry_size);
    count_ = count;
  }

  sim::FileRef file_;
  std::int32_t count_ = 0;
};

// A batch's last offset, relative to the segment, and the byte at which that batch starts.
using OffsetIndex = IndexFile<std::int32_t>;
// The largest timestamp so far, and the relative last offset of the batch that has it.
using TimeIndex = IndexFile<std::int64_t>;

}  // namespace ksim
