#pragma once

#include <set>
#include <vector>

#include "broker/controller/kraft/link/controller_channel.hpp"
#include "broker/metadata/image.hpp"
#include "broker/protocol/messages/assign_replicas_to_dirs.hpp"

namespace ksim {

/// After a wipe, tells the controller that the broker's replicas are in a new directory. Until the controller
/// knows, it elects none of them.
class DirectoryAssigner {
 public:
  DirectoryAssigner(const LinkContext& context, const RaftNode& quorum, const MetadataImage& image);

  /// Call once the broker has applied these partitions' metadata.
  void check(const std::vector<PartitionId>& partitions);
  void stop();

 private:
  bool is_misassigned(PartitionId id) const;
  void send_until_done();
  AssignReplicasToDirsRequest request_for(const std::vector<PartitionId>& partitions) const;

  const LinkContext& context_;
  const MetadataImage& image_;
  ControllerChannel channel_;
  std::set<PartitionId> pending_;
  bool sending_ = false;
  bool stopped_ = false;
};

}  // namespace ksim
