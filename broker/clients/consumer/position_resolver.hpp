#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "broker/clients/consumer/assignment.hpp"

namespace ksim {

/// Gets partitions a position to fetch from: by ListOffsets after a reset, and by OffsetForLeaderEpoch
/// after a change of leader.
class PositionResolver final : private ReplyHandler {
 public:
  PositionResolver(ClusterClient& client, Assignment& assignment, const ConsumerConfig& config)
      : client_(client), assignment_(assignment), config_(config) {}

  /// Sends what it can, and says when to call again if the client sees no activity before.
  sim::Time send_requests();

 private:
  struct Question {
    AssignedPartition* partition = nullptr;
    std::uint32_t version = 0;

    bool is_current() const { return partition->version == version; }
  };
  struct Request {
    BrokerConnection* broker = nullptr;
    AssignedPartition::State purpose = AssignedPartition::State::resetting;
    std::vector<Question> questions;
  };

  BrokerConnection* broker_for(const AssignedPartition& partition);
  void send_reset(const Request& request);
  void send_validation(const Request& request);
  void on_reply(BrokerConnection& from, Reply reply) override;
  void apply_offsets(const Request& request, const sim::Message& message);
  void apply_epoch_ends(const Request& request, const sim::Message& message);

  ClusterClient& client_;
  Assignment& assignment_;
  const ConsumerConfig& config_;
  std::deque<Request> in_flight_;
};

}  // namespace ksim
