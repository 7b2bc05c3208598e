#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "broker/protocol/messages/fetch.hpp"

namespace ksim {

/// The fetcher's half of an incremental fetch session with one broker (KIP-227). Tell it what changes,
/// whenever it does; a request then costs as much as the changes, however many partitions are idle.
/// Each build() is followed by one accept() or fail().
class FetchSessionClient {
 public:
  using Partition = FetchRequest::Partition;
  /// In place of the epoch that build() gives, it asks for no session.
  static constexpr std::int32_t sessionless_epoch = -1;

  /// Adds a partition or changes what is asked of it.
  void set(const Uuid& topic, const Partition& partition);
  /// Leaves a partition out of later requests, if it is in them.
  void remove(const PartitionId& id);
  bool empty() const { return wanted_count_ == 0; }

  /// Fills in the session's id and epoch, the topics and the forgotten topics.
  void build(FetchRequest& request);
  /// False if the response is to be discarded; the next request is then a full one.
  bool accept(const FetchResponse& response);
  /// The request got no response.
  void fail() { epoch_ = full_epoch; }

  /// What the broker was asked as of the last build(), so what a response answers. Null if nothing.
  /// Valid until the next set() or build().
  const Partition* asked(const PartitionId& id) const {
    const auto found = entries_.find(id);
    return found != entries_.end() && found->second.asked ? &*found->second.asked : nullptr;
  }

  /// Fills in the request that frees the broker's half.
  void build_close(FetchRequest& request);

 private:
  static constexpr std::int32_t full_epoch = 0;

  struct Entry {
    std::optional<Partition> wanted;
    std::optional<Partition> asked;
    /// Full requests list the longest unchanged first, so that busy partitions cannot starve the rest.
    std::uint64_t turn = 0;
    bool dirty = false;
  };

  void mark_dirty(const PartitionId& id, Entry& entry);
  void list_everything();
  bool matches_request(const FetchResponse& response) const;

  boost::unordered_flat_map<PartitionId, Entry> entries_;
  std::vector<PartitionId> dirty_;
  std::size_t wanted_count_ = 0;
  std::size_t asked_count_ = 0;
  std::uint64_t turns_ = 0;
  std::int32_t session_id_ = 0;
  std::int32_t epoch_ = full_epoch;
};

}  // namespace ksim
