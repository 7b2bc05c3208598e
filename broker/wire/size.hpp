#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "broker/wire/writer.hpp"

namespace ksim {

// The bytes that a request or response takes on a connection, in its newest version: length, header and body.
template <wire::Described M>
[[gnu::flatten]] size_t wire_size(const M& message, std::string_view client_id = {}) {
  wire::CountingSink counter{sizeof(int32_t)};
  wire::write_header_and_body(counter, message, M::versions.newest, 0, client_id);
  return counter.size;
}

namespace wire {

// The size of what encode() gives.
template <Described M>
size_t body_size(const M& message, ApiVersion version = M::versions.newest) {
  CountingSink counter;
  write_body(counter, message, version);
  return counter.size;
}

}  // namespace wire
}  // namespace ksim
