#include "reports/trace_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <typeinfo>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/records/batch_view.hpp"
#include "sim/net/message.hpp"

namespace ksim {
namespace {

// Appends JSON directly: a trace has millions of lines, and a document for each would be the run's main cost.
class JsonFields final : public sim::FieldWriter {
 public:
  JsonFields(std::string& out, const RunNames& names) : out_(out), names_(names) {}

  bool custom(const std::type_info& type, const void* value) override {
    const auto handles = [&]<class T>(std::type_identity<T>) {
      if (type == typeid(T)) name(*static_cast<const T*>(value));
      return type == typeid(T);
    };
    return handles(std::type_identity<sim::HostId>()) || handles(std::type_identity<sim::MessageType>()) ||
           handles(std::type_identity<PartitionId>()) || handles(std::type_identity<Uuid>()) ||
           handles(std::type_identity<ErrorCode>());
  }

  // An event's field gives way to a key that every line has.
  void key(std::string_view name) override {
    const bool taken =
        name == "id" || name == "at_ns" || name == "cause" || name == "host" || name == "event";
    taken ? plain_key(fmt::format("event_{}", name)) : plain_key(name);
  }
  void plain_key(std::string_view name) {
    text(name);
    out_ += ':';
    needs_comma_ = false;
  }
  void integer(std::int64_t value) override {
    const fmt::format_int digits(value);
    token({digits.data(), digits.size()});
  }
  void boolean(bool value) override { token(value ? "true" : "false"); }
  void text(std::string_view value) override {
    const auto is_plain = [](char letter) {
      return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::ranges::all_of(value, is_plain)) {
      token("\"");
      out_.append(value).push_back('"');
    } else {
      token(nlohmann::json(value).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
    }
  }
  // Payloads are summarised. Their checksum lets a reader follow a batch from producer to logs to consumers.
  void bytes(std::span<const std::uint8_t> value) override {
    begin_object();
    key("bytes");
    integer(std::ssize(value));
    if (const std::optional<BatchView> batch = BatchView::parse(as_chars(value))) {
      key("records");
      integer(batch->record_count());
      key("crc");
      integer(batch->stored_crc());
    }
    end_object();
  }
  void begin_list(std::size_t /*size*/) override { open("["); }
  void end_list() override { close(']'); }
  void begin_object() override { open("{"); }
  void end_object() override { close('}'); }

  void name(sim::HostId host) { host.valid() ? text(names_.host(host)) : token("null"); }

 private:
  void name(const sim::MessageType& type) { text(type.name); }
  void name(PartitionId partition) { text(names_.partition(partition)); }
  void name(Uuid id) { text(fmt::format("{:016x}{:016x}", id.high, id.low)); }
  void name(ErrorCode error) { text(error_name(error)); }

  void token(std::string_view json) {
    if (needs_comma_) out_ += ',';
    out_ += json;
    needs_comma_ = true;
  }
  void open(std::string_view bracket) {
    token(bracket);
    needs_comma_ = false;
  }
  void close(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
  }

  std::string& out_;
  const RunNames& names_;
  bool needs_comma_ = false;
};

}  // namespace

void TraceWriter::attach(sim::Simulation& simulation) {
  names_.attach(simulation);
  simulation.events().subscribe_to_all(
      [this](const sim::Stamp& stamp, const sim::AnyEvent& event) { write(stamp, event); });
}

void TraceWriter::write(const sim::Stamp& stamp, const sim::AnyEvent& event) {
  line_.clear();
  JsonFields fields(line_, names_);
  fields.begin_object();
  fields.plain_key("id");
  fields.integer(static_cast<std::int64_t>(stamp.id));
  fields.plain_key("at_ns");
  fields.integer(stamp.at.time_since_epoch().count());
  fields.plain_key("cause");
  fields.integer(static_cast<std::int64_t>(stamp.cause));
  fields.plain_key("host");
  fields.name(stamp.host);
  fields.plain_key("event");
  fields.text(event.name());
  event.write(fields);
  fields.end_object();
  line_ += '\n';
  out_ << line_;
}

}  // namespace ksim
