#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "broker/protocol/records/batch_view.hpp"
#include "scenarios/checks/history/record_set.hpp"
#include "scenarios/checks/history/sends.hpp"

namespace ksim::checks {

struct StoredBatch {
  Offset offset;
  std::uint32_t crc = 0;
  SendId send = no_send;
};

/// The batches that one broker stored, back to back, in one leader epoch.
class Stint {
 public:
  Stint(BrokerId writer, LeaderEpoch epoch, Offset begin)
      : writer_(writer), epoch_(epoch), begin_(begin), end_(begin) {}

  BrokerId writer() const { return writer_; }
  LeaderEpoch epoch() const { return epoch_; }
  Offset end() const { return end_; }

  void append(BatchView batch, SendId send) {
    batches_.push_back({end_, batch.stored_crc(), send});
    end_ = batch.next_offset();
  }

  /// Is this a copy of one of its batches? For forgotten ones only the epoch and offsets can be compared.
  /// `hint` is the caller's memory between calls; it makes reading in order cost no search.
  bool wrote(BatchView batch, std::size_t& hint) const {
    const Offset offset = batch.base_offset();
    if (batch.leader_epoch() != epoch_ || offset < begin_ || offset >= end_) return false;
    const std::size_t index = first_from(offset, hint);
    if (index == head_ && offset < offset_at(head_)) return batch.next_offset() <= offset_at(head_);
    if (offset_at(index) != offset) return false;
    hint = dropped_ + index + 1;
    return batches_[index].crc == batch.stored_crc() && offset_at(index + 1) == batch.next_offset();
  }

  /// The remembered batches that begin in [from, to).
  std::span<const StoredBatch> batches(Offset from, Offset to, std::size_t& hint) const {
    const std::size_t first = first_from(from, hint);
    std::size_t last = first;
    while (last < batches_.size() && batches_[last].offset < to) ++last;
    hint = dropped_ + last;
    return {batches_.data() + first, last - first};
  }

  /// The offset from which batches are remembered.
  Offset remembered_from() const { return offset_at(head_); }

  /// Forgets the batches that end by `offset`, showing each to `visit` first.
  void forget_until(Offset offset, auto&& visit) {
    for (; head_ < batches_.size() && offset_at(head_ + 1) <= offset; ++head_) visit(batches_[head_]);
    if (head_ * 2 <= batches_.size()) return;
    batches_.erase(batches_.begin(), batches_.begin() + static_cast<std::ptrdiff_t>(head_));
    if (batches_.empty()) batches_.shrink_to_fit();
    dropped_ += std::exchange(head_, 0);
  }

 private:
  Offset offset_at(std::size_t index) const {
    return index < batches_.size() ? batches_[index].offset : end_;
  }

  std::size_t first_from(Offset offset, std::size_t hint) const {
    const std::size_t guess = hint - dropped_;
    if (guess >= head_ && guess < batches_.size() && batches_[guess].offset == offset) return guess;
    const auto found =
        std::partition_point(batches_.begin() + static_cast<std::ptrdiff_t>(head_), batches_.end(),
                             [offset](const StoredBatch& batch) { return batch.offset < offset; });
    return static_cast<std::size_t>(found - batches_.begin());
  }

  BrokerId writer_;
  LeaderEpoch epoch_;
  Offset begin_;
  Offset end_;
  std::vector<StoredBatch> batches_;
  std::size_t head_ = 0;     // The batches before this index are forgotten.
  std::size_t dropped_ = 0;  // How many have left the vector.
};

}  // namespace ksim::checks
