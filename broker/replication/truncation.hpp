#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "broker/log/log_types.hpp"
#include "broker/releases/switches.hpp"

namespace ksim {

/// How a follower learns where to truncate to, oldest first.
enum class TruncationProtocol : std::uint8_t {
  to_high_watermark,  ///< It asks nobody.
  ask_offset,         ///< It asks once where its last epoch ended (KIP-101).
  ask_epoch,          ///< The answer names an epoch, and it asks until that is one of its own (KIP-279).
  in_fetch,           ///< The same, in the course of fetching (KIP-595).
};

inline TruncationProtocol truncation_protocol(const Switches& has) {
  if (!has.leader_epochs) return TruncationProtocol::to_high_watermark;
  if (!has.epoch_in_truncation_reply) return TruncationProtocol::ask_offset;
  // A fetch reply has no way to say that the follower's epoch is newer than any that the leader has recorded.
  return has.diverging_epoch && has.epoch_entry_on_election ? TruncationProtocol::in_fetch
                                                            : TruncationProtocol::ask_epoch;
}

/// Whether a follower of the same leader starts afresh, and so truncates, when the epoch rises.
inline bool truncates_in_new_epoch(const Switches& has, LeaderEpoch before, LeaderEpoch now) {
  return has.fetch_fencing || (has.truncates_after_missed_epoch && now > before + 1);
}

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
