#include "broker/controller/kraft/record_codec.hpp"

#include <array>
#include <vector>

#include "broker/wire/codec.hpp"

namespace ksim {
namespace {

// A value begins with three varints, each of one byte here: this, the record's type, and its version.
constexpr char frame_version = 1;
constexpr std::size_t frame_size = 3;

struct LeaderChangeMessage {
  static constexpr std::int16_t type = 2;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  struct Voter {
    BrokerId voter_id;

    static void describe(auto& field) { field("voter_id", &Voter::voter_id); }
  };

  std::int16_t version = 0;
  BrokerId leader_id;
  std::vector<Voter> voters;
  std::vector<Voter> granting_voters;

  static void describe(auto& field) {
    using S = LeaderChangeMessage;
    field("version", &S::version);
    field("leader_id", &S::leader_id);
    field("voters", &S::voters);
    field("granting_voters", &S::granting_voters);
  }
};

struct SnapshotHeader {
  static constexpr std::int16_t type = 3;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  std::int16_t version = 0;
  Timestamp last_contained_log_timestamp = 0;

  static void describe(auto& field) {
    field("version", &SnapshotHeader::version);
    field("last_contained_log_timestamp", &SnapshotHeader::last_contained_log_timestamp);
  }
};

struct SnapshotFooter {
  static constexpr std::int16_t type = 4;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  std::int16_t version = 0;

  static void describe(auto& field) { field("version", &SnapshotFooter::version); }
};

template <class Message>
sim::Bytes control_batch(const Message& message, Timestamp now, Offset offset, LeaderEpoch epoch) {
  std::array<char, 4> key{};  // A version, 0, and then the type.
  store_big_endian(&key[2], Message::type);
  BatchBuilder builder({.base_offset = offset, .leader_epoch = epoch, .control = true});
  builder.append(now, as_chars(key), wire::encode(message));
  return builder.build();
}

template <std::size_t index = 0>
std::optional<MetadataRecord> decode_as(std::uint32_t type, ApiVersion version, std::string_view body) {
  if constexpr (index == std::variant_size_v<MetadataRecord>) {
    return std::nullopt;
  } else {
    using Record = std::variant_alternative_t<index, MetadataRecord>;
    if (type != Record::type) return decode_as<index + 1>(type, version, body);
    std::optional<Record> record = wire::decode<Record>(body, version);
    if (!record) return std::nullopt;
    return std::optional<MetadataRecord>(std::in_place, std::move(*record));
  }
}

bool apply_batch(BatchView batch, MetadataImage& image) {
  RecordReader records(batch);
  for (const RecordView& view : records) {
    const std::optional<MetadataRecord> record = decode_record(view.value.value_or(""));
    if (!record || !image.apply(*record)) return false;
  }
  return records.error() == BatchError::none;
}

}  // namespace

void encode_record(const MetadataRecord& record, std::string& value) {
  std::visit(
      [&]<class Record>(const Record& typed) {
        value.assign({frame_version, char{Record::type}, char{Record::versions.newest}});
        wire::encode(value, typed);
      },
      record);
}

std::optional<MetadataRecord> decode_record(std::string_view value) {
  if (value.size() < frame_size || value[0] != frame_version) return std::nullopt;
  return decode_as(static_cast<std::uint8_t>(value[1]), static_cast<std::uint8_t>(value[2]),
                   value.substr(frame_size));
}

bool is_no_op(std::string_view value) { return value.size() > frame_size && value[1] == NoOpRecord::type; }

sim::Bytes leader_change_batch(BrokerId leader, const BrokerList& voters, const BrokerList& supporters,
                               Timestamp now) {
  LeaderChangeMessage message{.leader_id = leader};
  for (const BrokerId voter : voters) message.voters.push_back({voter});
  for (const BrokerId voter : supporters) message.granting_voters.push_back({voter});
  return control_batch(message, now, Offset(0), LeaderEpoch());
}

sim::Bytes encode_snapshot(const MetadataImage& image, LeaderEpoch epoch, Timestamp now) {
  std::string file(control_batch(SnapshotHeader{0, now}, now, Offset(0), epoch).text());
  Offset next(1);
  BatchBuilder builder({.base_offset = next, .leader_epoch = epoch});
  const auto seal = [&] {
    file += builder.build().text();
    next += builder.record_count();
    builder.reset({.base_offset = next, .leader_epoch = epoch});
  };
  std::string value;
  image.write([&](const MetadataRecord& record) {
    if (builder.estimated_size() >= max_metadata_batch_bytes) seal();
    encode_record(record, value);
    builder.append(now, std::nullopt, value);
  });
  if (!builder.empty()) seal();
  file += control_batch(SnapshotFooter{}, now, next, epoch).text();
  return sim::Bytes::copy_of(file);
}

std::optional<MetadataImage> decode_snapshot(const sim::Bytes& bytes) {
  MetadataImage image;
  int control_batches = 0;
  Batches batches(bytes);
  for (const BatchView batch : batches) {
    if (!batch.has_valid_crc()) return std::nullopt;
    if (batch.is_control()) {
      ++control_batches;
    } else if (!apply_batch(batch, image)) {
      return std::nullopt;
    }
  }
  if (batches.error() != BatchError::none || control_batches != 2) return std::nullopt;
  return image;
}

}  // namespace ksim
