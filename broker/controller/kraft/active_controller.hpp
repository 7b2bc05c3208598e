#pragma once

#include <memory>

#include "broker/controller/kraft/commit_announcer.hpp"
#include "broker/controller/kraft/raft/quorum_leader.hpp"
#include "broker/protocol/messages/api_versions.hpp"
#include "broker/rpc/rpc_server.hpp"

namespace ksim {

/// What only the quorum's leader does, for one epoch: it takes each request to the rule that decides it,
/// writes the decision, and replies once that has committed. Destroying it drops whatever is uncommitted,
/// with the brokers' sessions and the timers.
class ActiveController {
 public:
  struct Context {
    sim::Process& process;
    const BrokerConfig& config;
    QuorumLeader& leader;
    CommitAnnouncer& announcer;
    sim::Random& random;
  };

  /// `committed` must cover the leader's whole log.
  static std::unique_ptr<ActiveController> make(const Context& context, const MetadataImage& committed);
  virtual ~ActiveController() = default;

  virtual void receive(sim::MessagePtr request, Responder responder) = 0;
  virtual void on_commit() = 0;
  /// Answers NOT_CONTROLLER to whoever still waits, though a later leader may yet commit what they asked for.
  virtual void fail_pending() = 0;

  /// A standby's answer to what receive() takes.
  static void refuse(const sim::Message& request, Responder responder);
  /// These, and the quorum's own.
  static PacketPtr<ApiVersionsResponse> advertised_apis();
};

}  // namespace ksim
