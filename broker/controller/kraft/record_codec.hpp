#pragma once

// Metadata records as the bytes of record batches, and the quorum's own control batches.

#include <optional>
#include <string>
#include <string_view>

#include "broker/metadata/image.hpp"
#include "broker/protocol/records/batch_builder.hpp"

namespace ksim {

/// Kafka closes a batch of metadata at this size.
inline constexpr std::size_t max_metadata_batch_bytes = 8 << 20;

/// Replaces the content of `value`.
void encode_record(const MetadataRecord& record, std::string& value);
/// Nothing if the bytes are malformed or of an unknown type.
std::optional<MetadataRecord> decode_record(std::string_view value);
/// Much cheaper than decoding.
bool is_no_op(std::string_view value);

/// Opens an epoch.
sim::Bytes leader_change_batch(BrokerId leader, const BrokerList& voters, const BrokerList& supporters,
                               Timestamp now);

/// A snapshot file's content: a header, the image's records and a footer.
sim::Bytes encode_snapshot(const MetadataImage& image, LeaderEpoch epoch, Timestamp now);
/// Nothing if it is damaged or incomplete. The image's offset is left unset.
std::optional<MetadataImage> decode_snapshot(const sim::Bytes& bytes);

}  // namespace ksim
