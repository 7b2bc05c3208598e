#pragma once

#include <cstdint>

#include "broker/protocol/records/batch_view.hpp"
#include "sim/disk/file.hpp"

namespace ksim {

// Steps through the batches of a segment file by their lengths. It checks no checksums.
class BatchCursor {
 public:
  BatchCursor(const sim::File& file, std::int64_t position) : content_(&file.content()), position_(position) {
    load();
  }

  // False at the end of the file, at a batch that the file holds only part of, and if corrupt().
  bool valid() const { return !batch_.empty(); }
  // The bytes here are not the start of a batch.
  bool corrupt() const { return corrupt_; }

  std::int64_t position() const { return position_; }
  std::int64_t end_position() const { return position_ + static_cast<std::int64_t>(batch_.size()); }
  const sim::Bytes& bytes() const { return batch_; }
  BatchView view() const { return BatchView(batch_); }

  void next() {
    position_ = end_position();
    load();
  }

 private:
  void load();
  sim::Bytes read_across_extents() const;

  const sim::FileContent* content_;
  std::int64_t position_;
  sim::Bytes batch_;
  bool corrupt_ = false;
};

}  // namespace ksim
