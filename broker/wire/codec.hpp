#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "broker/wire/reader.hpp"
#include "broker/wire/size.hpp"
#include "broker/wire/writer.hpp"
#include "sim/kernel/assert.hpp"

// Kafka's bytes for any described struct, in any of its versions. Encoding leaves out the fields that the
// version lacks. Decoding gives nothing for bytes that are malformed, cut short or followed by others.
namespace ksim::wire {

struct StringSink {
  std::string& out;

  void integer(std::integral auto value) {
    value = big_endian(value);
    bytes(&value, sizeof value);
  }
  void varint(uint64_t value) {
    std::array<char, max_varint_size> buffer{};
    out.append(buffer.data(), write_unsigned_varint(buffer.data(), value));
  }
  void bytes(const void* data, size_t count) {
    if (count > 0) out.append(static_cast<const char*>(data), count);
  }
};

// Appends the struct alone, with no header.
template <Described M>
void encode(std::string& out, const M& message, ApiVersion version = M::versions.newest) {
  KSIM_ASSERT(M::versions.contains(version));
  StringSink sink{out};
  write_body(sink, message, version);
}

template <Described M>
std::string encode(const M& message, ApiVersion version = M::versions.newest) {
  std::string out;
  encode(out, message, version);
  return out;
}

template <Described M>
std::optional<M> decode(std::string_view bytes, ApiVersion version = M::versions.newest) {
  if (!M::versions.contains(version)) return std::nullopt;
  Reader reader(bytes, version, M::versions.is_flexible(version));
  std::optional<M> message(std::in_place);
  reader.read(*message);
  if (!reader.finished()) message.reset();
  return message;
}

// A request or response as it crosses a connection: length, header and body.
template <Described M>
std::string encode_frame(const M& message, ApiVersion version, int32_t correlation_id,
                         std::string_view client_id = {}) {
  KSIM_ASSERT(M::versions.contains(version));
  KSIM_ASSERT(client_id.size() <= size_t{std::numeric_limits<int16_t>::max()});
  std::string out(sizeof(int32_t), '\0');
  StringSink sink{out};
  write_header_and_body(sink, message, version, correlation_id, client_id);
  store_big_endian(out.data(), static_cast<int32_t>(out.size() - sizeof(int32_t)));
  return out;
}

template <class M>
struct Frame {
  int32_t correlation_id = 0;
  std::optional<std::string> client_id;
  M message;
};

template <Described M>
std::optional<Frame<M>> decode_frame(std::string_view bytes, ApiVersion version) {
  if (!M::versions.contains(version)) return std::nullopt;
  Reader header(bytes, version, false);  // The client id has a fixed-width length in every version.
  const auto length = header.integer<uint32_t>();
  if (length != header.rest().size()) return std::nullopt;
  if constexpr (Request<M>) {
    if (header.integer<int16_t>() != integer_of(M::api)) return std::nullopt;
    if (header.integer<ApiVersion>() != version) return std::nullopt;
  }
  std::optional<Frame<M>> frame(std::in_place);
  header.read(frame->correlation_id);
  if constexpr (Request<M>) header.read_field(frame->client_id, {});
  if (has_flexible_header<M>(version)) header.skip_tagged_fields();
  Reader body(header.rest(), version, M::versions.is_flexible(version));
  body.read(frame->message);
  if (!header.ok() || !body.finished()) frame.reset();
  return frame;
}

}  // namespace ksim::wire
