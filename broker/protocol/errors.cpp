#include "broker/protocol/errors.hpp"

#include <array>
#include <cstddef>

namespace ksim {
namespace {

enum class Remedy : uint8_t { none, retry, refresh_metadata };

struct ErrorRow {
  std::string_view name;
  Remedy remedy = Remedy::none;
};

constexpr int first_code = -1;

// In the order of their codes, which have no gaps.
constexpr auto rows = std::to_array<ErrorRow>({
    {"UNKNOWN_SERVER_ERROR"},
    {"NONE"},
    {"OFFSET_OUT_OF_RANGE"},
    {"CORRUPT_MESSAGE", Remedy::retry},
    {"UNKNOWN_TOPIC_OR_PARTITION", Remedy::refresh_metadata},
    {"INVALID_FETCH_SIZE"},
    {"LEADER_NOT_AVAILABLE", Remedy::refresh_metadata},
    {"NOT_LEADER_OR_FOLLOWER", Remedy::refresh_metadata},
    {"REQUEST_TIMED_OUT", Remedy::retry},
    {"BROKER_NOT_AVAILABLE"},
    {"REPLICA_NOT_AVAILABLE", Remedy::refresh_metadata},
    {"MESSAGE_TOO_LARGE"},
    {"STALE_CONTROLLER_EPOCH"},
    {"OFFSET_METADATA_TOO_LARGE"},
    {"NETWORK_EXCEPTION", Remedy::refresh_metadata},
    {"COORDINATOR_LOAD_IN_PROGRESS", Remedy::retry},
    {"COORDINATOR_NOT_AVAILABLE", Remedy::retry},
    {"NOT_COORDINATOR", Remedy::retry},
    {"INVALID_TOPIC_EXCEPTION"},
    {"RECORD_LIST_TOO_LARGE"},
    {"NOT_ENOUGH_REPLICAS", Remedy::retry},
    {"NOT_ENOUGH_REPLICAS_AFTER_APPEND", Remedy::retry},
    {"INVALID_REQUIRED_ACKS"},
    {"ILLEGAL_GENERATION"},
    {"INCONSISTENT_GROUP_PROTOCOL"},
    {"INVALID_GROUP_ID"},
    {"UNKNOWN_MEMBER_ID"},
    {"INVALID_SESSION_TIMEOUT"},
    {"REBALANCE_IN_PROGRESS"},
    {"INVALID_COMMIT_OFFSET_SIZE"},
    {"TOPIC_AUTHORIZATION_FAILED"},
    {"GROUP_AUTHORIZATION_FAILED"},
    {"CLUSTER_AUTHORIZATION_FAILED"},
    {"INVALID_TIMESTAMP"},
    {"UNSUPPORTED_SASL_MECHANISM"},
    {"ILLEGAL_SASL_STATE"},
    {"UNSUPPORTED_VERSION"},
    {"TOPIC_ALREADY_EXISTS"},
    {"INVALID_PARTITIONS"},
    {"INVALID_REPLICATION_FACTOR"},
    {"INVALID_REPLICA_ASSIGNMENT"},
    {"INVALID_CONFIG"},
    {"NOT_CONTROLLER", Remedy::retry},
    {"INVALID_REQUEST"},
    {"UNSUPPORTED_FOR_MESSAGE_FORMAT"},
    {"POLICY_VIOLATION"},
    {"OUT_OF_ORDER_SEQUENCE_NUMBER"},
    {"DUPLICATE_SEQUENCE_NUMBER"},
    {"INVALID_PRODUCER_EPOCH"},
    {"INVALID_TXN_STATE"},
    {"INVALID_PRODUCER_ID_MAPPING"},
    {"INVALID_TRANSACTION_TIMEOUT"},
    {"CONCURRENT_TRANSACTIONS", Remedy::retry},
    {"TRANSACTION_COORDINATOR_FENCED"},
    {"TRANSACTIONAL_ID_AUTHORIZATION_FAILED"},
    {"SECURITY_DISABLED"},
    {"OPERATION_NOT_ATTEMPTED"},
    {"KAFKA_STORAGE_ERROR", Remedy::refresh_metadata},
    {"LOG_DIR_NOT_FOUND"},
    {"SASL_AUTHENTICATION_FAILED"},
    {"UNKNOWN_PRODUCER_ID"},
    {"REASSIGNMENT_IN_PROGRESS"},
    {"DELEGATION_TOKEN_AUTH_DISABLED"},
    {"DELEGATION_TOKEN_NOT_FOUND"},
    {"DELEGATION_TOKEN_OWNER_MISMATCH"},
    {"DELEGATION_TOKEN_REQUEST_NOT_ALLOWED"},
    {"DELEGATION_TOKEN_AUTHORIZATION_FAILED"},
    {"DELEGATION_TOKEN_EXPIRED"},
    {"INVALID_PRINCIPAL_TYPE"},
    {"NON_EMPTY_GROUP"},
    {"GROUP_ID_NOT_FOUND"},
    {"FETCH_SESSION_ID_NOT_FOUND", Remedy::retry},
    {"INVALID_FETCH_SESSION_EPOCH", Remedy::retry},
    {"LISTENER_NOT_FOUND", Remedy::refresh_metadata},
    {"TOPIC_DELETION_DISABLED"},
    {"FENCED_LEADER_EPOCH", Remedy::refresh_metadata},
    {"UNKNOWN_LEADER_EPOCH", Remedy::retry},
    {"UNSUPPORTED_COMPRESSION_TYPE"},
    {"STALE_BROKER_EPOCH"},
    {"OFFSET_NOT_AVAILABLE", Remedy::retry},
    {"MEMBER_ID_REQUIRED"},
    {"PREFERRED_LEADER_NOT_AVAILABLE", Remedy::refresh_metadata},
    {"GROUP_MAX_SIZE_REACHED"},
    {"FENCED_INSTANCE_ID"},
    {"ELIGIBLE_LEADERS_NOT_AVAILABLE", Remedy::refresh_metadata},
    {"ELECTION_NOT_NEEDED", Remedy::refresh_metadata},
    {"NO_REASSIGNMENT_IN_PROGRESS"},
    {"GROUP_SUBSCRIBED_TO_TOPIC"},
    {"INVALID_RECORD"},
    {"UNSTABLE_OFFSET_COMMIT", Remedy::retry},
    {"THROTTLING_QUOTA_EXCEEDED", Remedy::retry},
    {"PRODUCER_FENCED"},
    {"RESOURCE_NOT_FOUND"},
    {"DUPLICATE_RESOURCE"},
    {"UNACCEPTABLE_CREDENTIAL"},
    {"INCONSISTENT_VOTER_SET"},
    {"INVALID_UPDATE_VERSION"},
    {"FEATURE_UPDATE_FAILED"},
    {"PRINCIPAL_DESERIALIZATION_FAILURE"},
    {"SNAPSHOT_NOT_FOUND"},
    {"POSITION_OUT_OF_RANGE"},
    {"UNKNOWN_TOPIC_ID", Remedy::refresh_metadata},
    {"DUPLICATE_BROKER_REGISTRATION"},
    {"BROKER_ID_NOT_REGISTERED"},
    {"INCONSISTENT_TOPIC_ID", Remedy::refresh_metadata},
    {"INCONSISTENT_CLUSTER_ID"},
    {"TRANSACTIONAL_ID_NOT_FOUND"},
    {"FETCH_SESSION_TOPIC_ID_ERROR", Remedy::retry},
    {"INELIGIBLE_REPLICA"},
    {"NEW_LEADER_ELECTED"},
    {"OFFSET_MOVED_TO_TIERED_STORAGE"},
    {"FENCED_MEMBER_EPOCH"},
    {"UNRELEASED_INSTANCE_ID"},
    {"UNSUPPORTED_ASSIGNOR"},
    {"STALE_MEMBER_EPOCH"},
    {"MISMATCHED_ENDPOINT_TYPE"},
    {"UNSUPPORTED_ENDPOINT_TYPE"},
    {"UNKNOWN_CONTROLLER_ID"},
    {"UNKNOWN_SUBSCRIPTION_ID"},
    {"TELEMETRY_TOO_LARGE"},
    {"INVALID_REGISTRATION"},
    {"TRANSACTION_ABORTABLE"},
    {"INVALID_RECORD_STATE"},
    {"SHARE_SESSION_NOT_FOUND", Remedy::retry},
    {"INVALID_SHARE_SESSION_EPOCH", Remedy::retry},
    {"FENCED_STATE_EPOCH"},
    {"INVALID_VOTER_KEY"},
    {"DUPLICATE_VOTER"},
    {"VOTER_NOT_FOUND"},
    {"INVALID_REGULAR_EXPRESSION"},
    {"REBOOTSTRAP_REQUIRED"},
    {"STREAMS_INVALID_TOPOLOGY"},
    {"STREAMS_INVALID_TOPOLOGY_EPOCH"},
    {"STREAMS_TOPOLOGY_FENCED"},
    {"SHARE_SESSION_LIMIT_REACHED", Remedy::retry},
    {"GROUP_DELETION_FAILED"},
    {"STREAMS_TOPOLOGY_DESCRIPTION_UPDATE_FAILED"},
    {"CONTROLLER_ID_NOT_REGISTERED"},
});
static_assert(rows.size() == static_cast<int>(ErrorCode::controller_id_not_registered) - first_code + 1);

const ErrorRow& row_of(ErrorCode error) {
  const auto index = static_cast<size_t>(static_cast<int>(error) - first_code);
  return index < rows.size() ? rows[index] : rows.front();
}

}  // namespace

std::string_view error_name(ErrorCode error) { return row_of(error).name; }

std::optional<ErrorCode> error_by_name(std::string_view name) {
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].name == name) return static_cast<ErrorCode>(static_cast<int>(i) + first_code);
  }
  return std::nullopt;
}

bool is_retriable(ErrorCode error) { return row_of(error).remedy != Remedy::none; }

bool invalidates_metadata(ErrorCode error) { return row_of(error).remedy == Remedy::refresh_metadata; }

}  // namespace ksim
