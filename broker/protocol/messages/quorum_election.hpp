#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

// Vote, BeginQuorumEpoch and EndQuorumEpoch: what the voters of a KRaft quorum say to choose a leader.
namespace ksim {

template <class Partition>
struct QuorumTopic {
  std::string topic_name;
  std::vector<Partition> partitions;

  static void describe(auto& field) {
    field("topic_name", &QuorumTopic::topic_name);
    field("partitions", &QuorumTopic::partitions);
  }
};

struct QuorumListener {
  std::string name;
  std::string host;
  uint16_t port = 0;

  static void describe(auto& field) {
    field("name", &QuorumListener::name);
    field("host", &QuorumListener::host);
    field("port", &QuorumListener::port);
  }
};

// The three responses tell whom the voter takes for the leader. Only Vote's says more.
template <ApiKey key, ApiVersion newest, ApiVersion flexible_since>
struct QuorumResponse {
  static constexpr ApiKey api = key;
  static constexpr Versions versions{.oldest = 0, .newest = newest, .flexible_since = flexible_since};

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    BrokerId leader_id;
    LeaderEpoch leader_epoch;
    bool vote_granted = false;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("error_code", &S::error_code);
      field("leader_id", &S::leader_id);
      field("leader_epoch", &S::leader_epoch);
      if constexpr (key == ApiKey::vote) field("vote_granted", &S::vote_granted);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<QuorumTopic<Partition>> topics;
  std::vector<VoterEndpoint> node_endpoints;

  static void describe(auto& field) {
    using S = QuorumResponse;
    field("error_code", &S::error_code);
    field("topics", &S::topics);
    field("node_endpoints", &S::node_endpoints, since(1).tag(0));
  }
};

using VoteResponse = QuorumResponse<ApiKey::vote, 2, 0>;
using BeginQuorumEpochResponse = QuorumResponse<ApiKey::begin_quorum_epoch, 1, 1>;
using EndQuorumEpochResponse = QuorumResponse<ApiKey::end_quorum_epoch, 1, 1>;

struct VoteRequest {
  using Response = VoteResponse;
  static constexpr ApiKey api = Response::api;
  static constexpr Versions versions = Response::versions;

  struct Partition {
    int32_t partition_index = 0;
    LeaderEpoch replica_epoch;
    BrokerId replica_id;
    Uuid replica_directory_id;
    Uuid voter_directory_id;
    LeaderEpoch last_offset_epoch;
    Offset last_offset;     // The end of the sender's log.
    bool pre_vote = false;  // Asks whether the vote would be granted, and binds nobody.

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("replica_epoch", &S::replica_epoch);
      field("replica_id", &S::replica_id);
      field("replica_directory_id", &S::replica_directory_id, since(1));
      field("voter_directory_id", &S::voter_directory_id, since(1));
      field("last_offset_epoch", &S::last_offset_epoch);
      field("last_offset", &S::last_offset);
      field("pre_vote", &S::pre_vote, since(2));
    }
  };

  std::optional<std::string> cluster_id;
  BrokerId voter_id;
  std::vector<QuorumTopic<Partition>> topics;

  static void describe(auto& field) {
    using S = VoteRequest;
    field("cluster_id", &S::cluster_id);
    field("voter_id", &S::voter_id, since(1));
    field("topics", &S::topics);
  }
};

// A leader announces itself.
struct BeginQuorumEpochRequest {
  using Response = BeginQuorumEpochResponse;
  static constexpr ApiKey api = Response::api;
  static constexpr Versions versions = Response::versions;

  struct Partition {
    int32_t partition_index = 0;
    Uuid voter_directory_id;
    BrokerId leader_id;
    LeaderEpoch leader_epoch;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("voter_directory_id", &S::voter_directory_id, since(1));
      field("leader_id", &S::leader_id);
      field("leader_epoch", &S::leader_epoch);
    }
  };

  std::optional<std::string> cluster_id;
  BrokerId voter_id;
  std::vector<QuorumTopic<Partition>> topics;
  std::vector<QuorumListener> leader_endpoints;

  static void describe(auto& field) {
    using S = BeginQuorumEpochRequest;
    field("cluster_id", &S::cluster_id);
    field("voter_id", &S::voter_id, since(1));
    field("topics", &S::topics);
    field("leader_endpoints", &S::leader_endpoints, since(1));
  }
};

// A leader resigns, and ranks those that could succeed it.
struct EndQuorumEpochRequest {
  using Response = EndQuorumEpochResponse;
  static constexpr ApiKey api = Response::api;
  static constexpr Versions versions = Response::versions;

  struct Candidate {
    BrokerId candidate_id;
    Uuid candidate_directory_id;

    static void describe(auto& field) {
      field("candidate_id", &Candidate::candidate_id);
      field("candidate_directory_id", &Candidate::candidate_directory_id);
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    BrokerId leader_id;
    LeaderEpoch leader_epoch;
    std::vector<BrokerId> preferred_successors;  // Replaced by preferred_candidates.
    std::vector<Candidate> preferred_candidates;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("leader_id", &S::leader_id);
      field("leader_epoch", &S::leader_epoch);
      field("preferred_successors", &S::preferred_successors, since(0).until(0));
      field("preferred_candidates", &S::preferred_candidates, since(1));
    }
  };

  std::optional<std::string> cluster_id;
  std::vector<QuorumTopic<Partition>> topics;
  std::vector<QuorumListener> leader_endpoints;

  static void describe(auto& field) {
    using S = EndQuorumEpochRequest;
    field("cluster_id", &S::cluster_id);
    field("topics", &S::topics);
    field("leader_endpoints", &S::leader_endpoints, since(1));
  }
};

}  // namespace ksim
