#include "broker/controller/zookeeper/ensemble/history.hpp"

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "broker/log/checkpoint_file.hpp"
#include "broker/protocol/records/batch_view.hpp"
#include "broker/wire/codec.hpp"

namespace ksim {
namespace {

constexpr std::string_view history_file = "log";
constexpr std::string_view epoch_file = "acceptedEpoch";
// A length and a checksum.
constexpr std::size_t entry_header = 8;

void write_entry(std::string& out, const ZkTransaction& transaction) {
  const std::string body = wire::encode(transaction);
  wire::StringSink sink{out};
  sink.integer(static_cast<std::uint32_t>(body.size()));
  sink.integer(crc32c(body));
  out += body;
}

std::optional<ZkTransaction> read_entry(std::string_view& bytes) {
  if (bytes.size() < entry_header) return std::nullopt;
  const std::string_view body = bytes.substr(entry_header, load_big_endian<std::uint32_t>(bytes.data()));
  if (crc32c(body) != load_big_endian<std::uint32_t>(bytes.data() + 4)) return std::nullopt;
  bytes.remove_prefix(entry_header + body.size());
  return wire::decode<ZkTransaction>(body);
}

}  // namespace

void ZkHistory::load() {
  disk_.access();
  if (const sim::FileRef file = disk_.root().find_file(epoch_file)) {
    const auto epoch = parse_decimal<std::int32_t>(file->read_text());
    if (!epoch) throw sim::IoError("acceptedEpoch is damaged");
    written_epoch_ = accepted_epoch_ = *epoch;
  }
  const std::string text = disk_.root().open_or_create_file(history_file)->read_text();
  for (std::string_view rest = text; auto transaction = read_entry(rest);) append(std::move(*transaction));
}

void ZkHistory::replace(std::vector<ZkTransaction> transactions) {
  transactions_ = std::move(transactions);
  written_ = 0;
}

void ZkHistory::sync() {
  const std::lock_guard lock(writing_);
  disk_.access();
  if (written_epoch_ != accepted_epoch_) {
    written_epoch_ = accepted_epoch_;
    replace_file(disk_.root(), epoch_file, sim::Bytes::copy_of(std::to_string(written_epoch_)));
  }
  if (written_ == transactions_.size()) return;
  const bool afresh = written_ == 0;
  std::string bytes;
  for (; written_ < transactions_.size(); ++written_) write_entry(bytes, transactions_[written_]);
  if (afresh) return replace_file(disk_.root(), history_file, sim::Bytes::copy_of(bytes));
  const sim::FileRef file = disk_.root().open_or_create_file(history_file);
  file->append_text(bytes);
  file->sync();
}

}  // namespace ksim
