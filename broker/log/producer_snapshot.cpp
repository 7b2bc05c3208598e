#include "broker/log/producer_snapshot.hpp"

#include <type_traits>

#include "broker/protocol/records/batch_view.hpp"

namespace ksim::producer_snapshot {
namespace {

constexpr std::int16_t version = 1;
constexpr std::size_t crc_position = 2;
constexpr std::size_t count_position = 6;

void for_each_field(auto& entry, auto visit) {
  visit(entry.id.value);
  visit(entry.epoch.value);
  visit(entry.last_sequence);
  visit(entry.last_offset.value);
  visit(entry.offset_delta);
  visit(entry.timestamp);
  visit(entry.coordinator_epoch);
  visit(entry.transaction_first_offset.value);
}

}  // namespace

sim::Bytes encode(std::span<const Entry> entries) {
  sim::MutableBytes file(header_size + entries.size() * entry_size);
  store_big_endian(file.data(), version);
  store_big_endian(file.data() + count_position, static_cast<std::uint32_t>(entries.size()));
  std::uint8_t* to = file.data() + header_size;
  for (const Entry& entry : entries) {
    for_each_field(entry, [&](auto field) {
      store_big_endian(to, field);
      to += sizeof field;
    });
  }
  store_big_endian(file.data() + crc_position, crc32c(as_chars(file).substr(count_position)));
  return file.freeze();
}

std::optional<std::vector<Entry>> decode(std::string_view file) {
  if (file.size() < header_size || load_big_endian<std::int16_t>(file.data()) != version) return std::nullopt;
  const std::size_t count = load_big_endian<std::uint32_t>(&file[count_position]);
  if (file.size() != header_size + count * entry_size ||
      load_big_endian<std::uint32_t>(&file[crc_position]) != crc32c(file.substr(count_position))) {
    return std::nullopt;
  }
  std::vector<Entry> entries(count);
  const char* from = file.data() + header_size;
  for (Entry& entry : entries) {
    for_each_field(entry, [&](auto& field) {
      field = load_big_endian<std::remove_reference_t<decltype(field)>>(from);
      from += sizeof field;
    });
  }
  return entries;
}

}  // namespace ksim::producer_snapshot
