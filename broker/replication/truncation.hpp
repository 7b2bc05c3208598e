#pragma once

#include <algorithm>
#include <optional>

#include "broker/log/log_types.hpp"

namespace ksim {

/// Whether a follower whose log ends at `fetch_offset`, in `last_fetched_epoch`, holds records that the
/// leader does not. `leader_end` is where that epoch, or the closest before it, ends on the leader.
inline bool has_diverged(const EpochEnd& leader_end, LeaderEpoch last_fetched_epoch, Offset fetch_offset) {
  return leader_end.epoch < last_fetched_epoch || leader_end.end_offset < fetch_offset;
}

/// Where a follower truncates to, told that `leader_end.epoch` ends at `leader_end.end_offset`. `own_end` is
/// its own answer for that epoch. If it never had the epoch, it falls back to the end of an earlier one,
/// and its next fetch asks again.
inline Offset truncation_target(const EpochEnd& leader_end, const std::optional<EpochEnd>& own_end,
                                Offset log_end) {
  if (!own_end) return std::min(leader_end.end_offset, log_end);
  if (own_end->epoch != leader_end.epoch) return std::min(own_end->end_offset, log_end);
  return std::min({own_end->end_offset, leader_end.end_offset, log_end});
}

}  // namespace ksim
