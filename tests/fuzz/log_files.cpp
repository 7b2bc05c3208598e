// libFuzzer's target for all that `ksim dump-log` reads: every input is read as each kind of file.

#include <sstream>
#include <string>

#include "broker/inspection/inspection.hpp"
#include "sim/kernel/assert.hpp"

namespace ksim::inspection {
namespace {

// Copies what it is shown, so that AddressSanitizer sees any view that strays, and checks the positions.
class FuzzListener final : public Listener {
 public:
  explicit FuzzListener(uint64_t size) : size_(size) {}

  void on_batch(const BatchInfo& batch) override {
    KSIM_ASSERT(batch.position >= end_ && batch.position + batch.size <= size_);
    end_ = batch.position + batch.size;
  }
  void on_record(const RecordView& record) override {
    copy(record.key);
    copy(record.value);
    const auto headers = record.headers();
    KSIM_ASSERT(headers.size() == static_cast<size_t>(record.header_count));
    for (const RecordHeader& header : headers) {
      copy(header.key);
      copy(header.value);
    }
  }
  void on_entry(uint64_t position, std::span<const Field>) override { KSIM_ASSERT(position < size_); }
  void on_damage(const Damage& damage) override {
    KSIM_ASSERT((damage.position < size_ || size_ == 0) && !damage.cause.empty());
  }

  uint64_t end_of_batches() const { return end_; }

 private:
  void copy(NullableBytes bytes) { copy_ = bytes.value_or(""); }

  uint64_t size_;
  uint64_t end_ = 0;
  std::string copy_;
};

void read_as_every_kind(const std::string& bytes) {
  for (const FileKind kind : {FileKind::segment, FileKind::offset_index, FileKind::time_index,
                              FileKind::transaction_index, FileKind::producer_snapshot}) {
    std::istringstream file(bytes);
    FuzzListener listener(bytes.size());
    const Totals totals = inspect({kind, Offset{100}}, file, bytes.size(), listener);
    KSIM_ASSERT(kind != FileKind::segment || totals.damaged > 0 || listener.end_of_batches() == bytes.size());
  }
}

}  // namespace
}  // namespace ksim::inspection

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ksim::inspection::read_as_every_kind(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
