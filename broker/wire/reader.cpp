#include "broker/wire/reader.hpp"

#include <limits>

namespace ksim::wire {

void Reader::fail() {
  ok_ = false;
  rest_ = {};
}

std::string_view Reader::take(uint64_t count) {
  if (count > rest_.size()) {
    fail();
    return {};
  }
  const std::string_view bytes = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return bytes;
}

uint64_t Reader::varint() {
  const char* from = rest_.data();
  const char* const end = from + rest_.size();
  uint64_t value = 0;
  if (!read_unsigned_varint(from, end, value) || value > std::numeric_limits<uint32_t>::max()) {
    fail();
    return 0;
  }
  rest_ = {from, end};
  return value;
}

void Reader::skip_tagged_fields() {
  for (uint64_t count = varint(); count > 0 && ok_; --count) {
    varint();  // The tag.
    take(varint());
  }
}

void Reader::read(Uuid& id) {
  id.high = integer<uint64_t>();
  id.low = integer<uint64_t>();
}

void Reader::read(sim::ByteChain& records) {
  records.clear();
  const int64_t length = length_of(records);
  if (length <= 0) return;
  const std::string_view bytes = take(static_cast<uint64_t>(length));
  if (ok_) records.push_back(sim::Bytes::copy_of(bytes));
}

}  // namespace ksim::wire
