// Written by hand, because a document built in memory would be several times the size of the segment.

#include <fmt/ranges.h>

#include <vector>

#include "reports/text/printable.hpp"
#include "scenarios/cli/dump_log/output.hpp"
#include "scenarios/cli/dump_log/printer.hpp"

namespace ksim::cli::dump_log {
namespace {

class JsonPrinter final : public Printer {
 public:
  JsonPrinter(std::ostream& out, Detail detail) : out_(out), detail_(detail) { out_.print(R"({{"files":[)"); }

  void begin_file(const InputFile& file, uint64_t size) override {
    out_.print(R"({}{{"path":"{}","kind":"{}","size":{})", next_line(files_),
               with_backslashes(printable(file.path)), kind_name(file.name.kind), size);
    if (detail_ != Detail::summary) {
      out_.print(R"(,"{}":[)", file.name.kind == inspection::FileKind::segment ? "batches" : "entries");
    }
    rows_ = 0;
    damage_.clear();
  }

  void on_batch(const inspection::BatchInfo& batch) override {
    if (detail_ == Detail::summary) return;
    close_batch();
    out_.print(
        R"({}{{"position":{},"size":{},"magic":{},"compression":"{}","base_offset":{},"last_offset":{},)"
        R"("count":{},"leader_epoch":{},"max_timestamp":{},"log_append_time":{},"producer_id":{},)"
        R"("producer_epoch":{},"base_sequence":{},"transactional":{},"delete_horizon":{},"crc":{},)"
        R"("crc_valid":{},"control":)",
        next_line(rows_), batch.position, batch.size, batch.magic, compression_name(batch.compression),
        batch.base_offset.value, batch.last_offset.value, batch.record_count, batch.leader_epoch.value,
        batch.max_timestamp, batch.has_log_append_time, batch.producer_id.value, batch.producer_epoch.value,
        batch.base_sequence, batch.is_transactional, batch.delete_horizon, batch.crc, batch.has_valid_crc);
    data(batch.control.empty() ? NullableBytes() : batch.control);
    if (detail_ == Detail::records) out_.print(R"(,"records":[)");
    records_ = 0;
    in_batch_ = true;
  }

  void on_record(const RecordView& record) override {
    if (detail_ != Detail::records) return;
    out_.print(R"({}{{"offset":{},"timestamp":{},)", next_line(records_), record.offset.value,
               record.timestamp);
    key_and_value(record.key, record.value);
    out_.print(R"(,"headers":[)");
    for (size_t count = 0; const RecordHeader& header : record.headers()) {
      out_.print("{}{{", count++ > 0 ? "," : "");
      key_and_value(header.key, header.value);
      out_.print("}}");
    }
    out_.print("]}}");
  }

  void on_entry(uint64_t position, std::span<const inspection::Field> fields) override {
    if (detail_ == Detail::summary) return;
    out_.print(R"({}{{"position":{})", next_line(rows_), position);
    for (const inspection::Field& field : fields) out_.print(R"(,"{}":{})", field.name, field.value);
    out_.print("}}");
  }

  void on_damage(const inspection::Damage& damage) override {
    if (damage_.size() < most_damage_listed) damage_.push_back(damage);
  }

  void end_file(const inspection::Totals& totals) override {
    close_batch();
    out_.print(R"({},"damage":[)", detail_ == Detail::summary ? "" : "]");
    for (size_t count = 0; const inspection::Damage& damage : damage_) {
      out_.print(R"({}{{"position":{},"cause":"{}"}})", next_line(count), damage.position, damage.cause);
    }
    out_.print(R"(],"totals":{{"batches":{},"records":{},"entries":{},"damaged":{},"padding_bytes":{},)"
               R"("unread_bytes":{}}}}})",
               totals.batches, totals.records, totals.entries, totals.damaged, totals.padding_bytes,
               totals.unread_bytes);
  }

  void finish() override {
    out_.print("\n]}}\n");
    out_.flush();
  }

 private:
  static constexpr size_t most_damage_listed = 1000;

  static std::string_view next_line(size_t& count) { return count++ > 0 ? ",\n" : "\n"; }

  void close_batch() {
    if (std::exchange(in_batch_, false)) out_.print("{}}}", detail_ == Detail::records ? "]" : "");
  }

  void key_and_value(NullableBytes key, NullableBytes value) {
    out_.print(R"("key":)");
    data(key);
    out_.print(R"(,"value":)");
    data(value);
  }

  // A JSON string cannot hold arbitrary bytes, so only text becomes one.
  void data(NullableBytes bytes) {
    if (!bytes) return out_.print("null");
    if (needs_no_escape(*bytes)) return out_.print("\"{}\"", *bytes);
    const std::string text = with_backslashes(*bytes);
    if (printable(text) == text) return out_.print("\"{}\"", text);
    const std::span octets(reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size());
    out_.print(R"({{"hex":"{:02x}"}})", fmt::join(octets, ""));
  }

  Output out_;
  Detail detail_;
  size_t files_ = 0;
  size_t rows_ = 0;
  size_t records_ = 0;
  bool in_batch_ = false;
  std::vector<inspection::Damage> damage_;
};

}  // namespace

std::unique_ptr<Printer> json_printer(std::ostream& out, Detail detail) {
  return std::make_unique<JsonPrinter>(out, detail);
}

}  // namespace ksim::cli::dump_log
