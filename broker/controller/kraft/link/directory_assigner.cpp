#include "broker/controller/kraft/link/directory_assigner.hpp"

#include <algorithm>
#include <utility>

namespace ksim {
namespace {

constexpr std::size_t max_assignments_per_request = 2250;
constexpr sim::Duration first_delay = std::chrono::milliseconds(100);
constexpr sim::Duration max_delay = std::chrono::seconds(10);

}  // namespace

DirectoryAssigner::DirectoryAssigner(const LinkContext& context, const RaftNode& quorum,
                                     const MetadataImage& image)
    : context_(context), image_(image), channel_(context, quorum, "directories", std::chrono::minutes(1)) {}

void DirectoryAssigner::check(const std::vector<PartitionId>& partitions) {
  for (const PartitionId id : partitions) {
    if (is_misassigned(id)) pending_.insert(id);
  }
  if (!pending_.empty() && !std::exchange(sending_, true)) {
    context_.process.spawn([this] { send_until_done(); });
  }
}

void DirectoryAssigner::stop() {
  stopped_ = true;
  channel_.stop();
}

bool DirectoryAssigner::is_misassigned(PartitionId id) const {
  const PartitionState* partition = image_.partition(id);
  return context_.config.has.directory_ids && partition != nullptr &&
         contains(partition->replicas, context_.id) && image_.broker(context_.id)->directory.valid() &&
         image_.directory(*partition, context_.id) != context_.directory;
}

void DirectoryAssigner::send_until_done() {
  sim::Duration delay = first_delay;
  while (!pending_.empty() && !stopped_) {
    if (delay > first_delay || pending_.size() <= max_assignments_per_request) context_.process.sleep(delay);
    std::vector<PartitionId> batch;
    while (!pending_.empty() && batch.size() < max_assignments_per_request) {
      const PartitionId id = pending_.extract(pending_.begin()).value();
      if (is_misassigned(id)) batch.push_back(id);
    }
    if (batch.empty()) continue;
    const auto response = channel_.call(request_for(batch), context_.process.now());
    const bool accepted = response != nullptr && response->body.error_code == ErrorCode::none;
    if (!accepted) pending_.insert(batch.begin(), batch.end());
    delay = accepted ? first_delay : std::min(delay * 2, max_delay);
  }
  sending_ = false;
}

// The epoch is the image's, which is that of the broker's previous life until it has registered again.
AssignReplicasToDirsRequest DirectoryAssigner::request_for(const std::vector<PartitionId>& partitions) const {
  const BrokerImage* self = image_.broker(context_.id);
  AssignReplicasToDirsRequest request{
      context_.id, self == nullptr ? BrokerEpoch() : self->epoch, {{context_.directory}}};
  auto& topics = request.directories.front().topics;
  for (const PartitionId id : partitions) {
    if (topics.empty() || topics.back().topic_id != id.topic) topics.push_back({id.topic});
    topics.back().partitions.push_back({id.index});
  }
  return request;
}

}  // namespace ksim
