#include <chrono>

#include "reports/text/printable.hpp"
#include "scenarios/cli/dump_log/output.hpp"
#include "scenarios/cli/dump_log/printer.hpp"

namespace ksim::cli::dump_log {
namespace {

std::string utc_time(Timestamp timestamp) {
  namespace chrono = std::chrono;
  constexpr Timestamp year_10000 = 253'402'300'800'000;
  if (timestamp == no_timestamp) return "-";
  if (timestamp < 0 || timestamp >= year_10000) return std::to_string(timestamp);
  const chrono::sys_time<chrono::milliseconds> time{chrono::milliseconds(timestamp)};
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count(), clock.subseconds().count());
}

std::string quantity(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

class TextPrinter final : public Printer {
 public:
  TextPrinter(std::ostream& out, Detail detail) : out_(out), detail_(detail) {}

  void begin_file(const InputFile& file, uint64_t size) override {
    out_.print("{}{}: {}, {}\n", files_++ > 0 ? "\n" : "", printable(file.path), kind_name(file.name.kind),
               quantity(size, "byte", "bytes"));
    is_segment_ = file.name.kind == inspection::FileKind::segment;
    has_heading_ = false;
  }

  void on_batch(const inspection::BatchInfo& batch) override {
    if (detail_ == Detail::summary) return;
    if (!std::exchange(has_heading_, true)) {
      row("byte", "size", "offsets", "records", "epoch", "format", "codec", "newest timestamp");
      out_.print("\n");
    }
    row(batch.position, batch.size, fmt::format("{}..{}", batch.base_offset.value, batch.last_offset.value),
        batch.record_count, batch.leader_epoch.value < 0 ? "-" : std::to_string(batch.leader_epoch.value),
        "v" + std::to_string(batch.magic), compression_name(batch.compression),
        utc_time(batch.max_timestamp));
    remarks(batch);
    out_.print("\n");
  }

  void on_record(const RecordView& record) override {
    if (detail_ != Detail::records) return;
    out_.print("{:>12} {} {}", '|', record.offset.value, utc_time(record.timestamp));
    quote(" key=", record.key);
    quote(" value=", record.value);
    for (const RecordHeader& header : record.headers()) {
      quote(" header ", header.key);
      quote("=", header.value);
    }
    out_.print("\n");
  }

  void on_entry(uint64_t position, std::span<const inspection::Field> fields) override {
    if (detail_ == Detail::summary) return;
    constexpr size_t narrowest = 13;
    if (!std::exchange(has_heading_, true)) {
      out_.print("{:>10}", "byte");
      for (const inspection::Field& field : fields) out_.print("  {:>{}}", field.name, narrowest);
      out_.print("\n");
    }
    out_.print("{:>10}", position);
    for (const inspection::Field& field : fields) {
      out_.print("  {:>{}}", field.value, std::max(narrowest, field.name.size()));
    }
    out_.print("\n");
  }

  void on_damage(const inspection::Damage& damage) override {
    out_.print("DAMAGE at byte {}: {}\n", damage.position, damage.cause);
  }

  void end_file(const inspection::Totals& totals) override {
    if (totals.damaged == 0) {
      out_.print("No damage: ");
    } else {
      out_.print("Damaged in {}. Intact: ", quantity(totals.damaged, "place", "places"));
    }
    if (is_segment_) {
      out_.print("{} in {}", quantity(totals.records, "record", "records"),
                 quantity(totals.batches, "batch", "batches"));
    } else {
      out_.print("{}", quantity(totals.entries, "entry", "entries"));
    }
    if (totals.padding_bytes > 0) out_.print(", then {} bytes of padding", totals.padding_bytes);
    if (totals.unread_bytes > 0)
      out_.print(". Unreadable: the last {}", quantity(totals.unread_bytes, "byte", "bytes"));
    out_.print(".\n");
    out_.flush();
  }

  void finish() override {}

 private:
  void row(const auto&... cells) {
    out_.print("{:>10} {:>8}  {:<21} {:>7} {:>5}  {:<6} {:<6}  {}", cells...);
  }

  void remarks(const inspection::BatchInfo& batch) {
    if (batch.has_log_append_time) out_.print("  log append time");
    if (batch.producer_id.value >= 0) {
      out_.print("  producer {} epoch {}", batch.producer_id.value, batch.producer_epoch.value);
    }
    if (batch.base_sequence != no_sequence) out_.print(" sequence {}", batch.base_sequence);
    if (batch.is_transactional) out_.print("  transactional");
    if (!batch.control.empty()) out_.print("  control: {}", batch.control);
    if (batch.delete_horizon != no_timestamp)
      out_.print("  delete horizon {}", utc_time(batch.delete_horizon));
  }

  void quote(std::string_view label, NullableBytes bytes) {
    if (!bytes) {
      out_.print("{}null", label);
    } else if (needs_no_escape(*bytes)) {
      out_.print("{}\"{}\"", label, *bytes);
    } else {
      out_.print("{}\"{}\"", label, printable(with_backslashes(*bytes)));
    }
  }

  Output out_;
  Detail detail_;
  size_t files_ = 0;
  bool is_segment_ = false;
  bool has_heading_ = false;
};

}  // namespace

std::unique_ptr<Printer> text_printer(std::ostream& out, Detail detail) {
  return std::make_unique<TextPrinter>(out, detail);
}

}  // namespace ksim::cli::dump_log
