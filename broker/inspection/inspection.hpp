#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "broker/protocol/records/record_reader.hpp"

// Reads the files of a real partition directory, whoever wrote them, and trusts none of their bytes.
namespace ksim::inspection {

enum class FileKind : uint8_t { segment, offset_index, time_index, transaction_index, producer_snapshot };

// What a file's name says of it.
struct FileName {
  FileKind kind = FileKind::segment;
  std::optional<Offset> base_offset;  // An index's offsets are relative to it.
};

// Nothing if Kafka gives no such file this ending.
std::optional<FileName> parse_file_name(std::string_view name);

// A batch or snapshot is held whole, so a damaged length must not be able to ask for more than this.
inline constexpr uint64_t max_held_size = max_decompressed_size;

// The header of a batch in any message format. What a format lacks is -1.
struct BatchInfo {
  uint64_t position = 0;
  uint64_t size = 0;
  int magic = 0;
  Compression compression = Compression::none;
  Offset base_offset;
  Offset last_offset;
  int32_t record_count = 0;
  Timestamp max_timestamp = no_timestamp;
  bool has_log_append_time = false;
  uint32_t crc = 0;
  bool has_valid_crc = false;
  LeaderEpoch leader_epoch;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  int32_t base_sequence = no_sequence;
  bool is_transactional = false;
  Timestamp delete_horizon = no_timestamp;
  std::string_view control;  // Such as "commit"; empty for a batch of data.
};

// One number of an index's or a snapshot's entry.
struct Field {
  std::string_view name;
  int64_t value = 0;
};

struct Damage {
  uint64_t position = 0;  // Where the damaged batch or entry starts.
  std::string cause;
};

// Hears of a file's contents in order. What it is given lasts only for the call.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void on_batch(const BatchInfo& batch) = 0;
  // Of the last batch, even if that is damaged.
  virtual void on_record(const RecordView& record) = 0;
  virtual void on_entry(uint64_t position, std::span<const Field> fields) = 0;
  virtual void on_damage(const Damage& damage) = 0;
};

// Damaged batches and entries count only as `damaged`.
struct Totals {
  uint64_t batches = 0;
  uint64_t records = 0;
  uint64_t entries = 0;
  uint64_t damaged = 0;
  uint64_t padding_bytes = 0;  // The zeros that end an active index.
  uint64_t unread_bytes = 0;   // From damage after which nothing can be found.
};

class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reads `size` bytes once, front to back. Throws ReadError if the stream fails before that.
Totals inspect(const FileName& name, std::istream& file, uint64_t size, Listener& listener);

// Whether a file that starts so could be a segment, for files whose name leaves doubt.
bool starts_like_a_segment(std::istream& file);

}  // namespace ksim::inspection
