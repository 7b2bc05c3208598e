#include "broker/protocol/records/record_reader.hpp"

namespace ksim {

std::vector<RecordHeader> RecordView::headers() const {
  std::vector<RecordHeader> result;
  const char* from = header_bytes.data();
  const char* const end = from + header_bytes.size();
  for (RecordHeader header; RecordReader::read_header(from, end, header);) result.push_back(header);
  return result;
}

bool RecordReader::read_header(const char*& from, const char* end, RecordHeader& header) {
  NullableBytes key;
  if (!read_bytes(from, end, key) || !key) return false;
  header.key = *key;
  return read_bytes(from, end, header.value);
}

bool RecordReader::are_headers(const char* from, const char* end, int64_t count) {
  RecordHeader header;
  while (count > 0 && read_header(from, end, header)) --count;
  return count == 0 && from == end;
}

std::string_view RecordReader::inflate(BatchView batch) {
  // Compaction leaves batches that name a codec but hold nothing.
  if (batch.record_count() == 0 && batch.record_bytes().empty()) return {};
  error_ = decompress(batch.compression(), batch.record_bytes(), inflated_);
  return error_ == BatchError::none ? inflated_ : std::string_view{};
}

BatchError verify(BatchView batch) {
  if (!batch.has_valid_crc()) return BatchError::bad_crc;
  RecordReader records(batch);
  RecordView record;
  while (records.next(record)) {
  }
  return records.error();
}

}  // namespace ksim
