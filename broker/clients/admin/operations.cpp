// The admin client's calls that reshape a running cluster.

#include <algorithm>

#include "broker/clients/admin.hpp"
#include "broker/clients/admin/call_runner.hpp"
#include "broker/protocol/messages/alter_partition_reassignments.hpp"
#include "broker/protocol/messages/create_partitions.hpp"
#include "broker/protocol/messages/incremental_alter_configs.hpp"
#include "broker/protocol/messages/list_partition_reassignments.hpp"
#include "broker/protocol/messages/metadata.hpp"

namespace ksim {
namespace {

using CallTarget = CallRunner::Target;

Admin::Result result_of(const auto& answer) { return {answer.error_code, answer.error_message.value_or("")}; }

/// `read` takes the result out of a response. Asks again after NOT_CONTROLLER.
template <class Request, class Read>
Admin::Result call_for_result(CallRunner& runner, CallTarget target, const Request& request, Read read) {
  CallRunner::Budget budget = runner.new_budget();
  for (;;) {
    // A broker that the metadata does not list may yet come back.
    if (const auto response = runner.attempt(target, budget, request)) {
      Admin::Result result = read(response->body);
      if (result.error != ErrorCode::not_controller) return result;
      runner.forget_controller();
    }
    if (!runner.back_off(budget)) return {.error = ErrorCode::request_timed_out};
  }
}

}  // namespace

Admin::Result Admin::create_partitions(const std::string& topic, std::int32_t total,
                                       const std::vector<BrokerList>& replicas) {
  CreatePartitionsRequest request{.topics = {{topic, total}}};
  auto& assignments = request.topics.front().assignments;
  if (!replicas.empty()) assignments.emplace();
  for (const BrokerList& brokers : replicas) assignments->push_back({brokers});
  return call_for_result(
      *runner_, {CallTarget::Kind::controller}, request,
      [](const CreatePartitionsResponse& response) { return result_of(response.results.at(0)); });
}

Admin::Result Admin::alter_settings(const SettingChanges& changes) {
  using Operation = IncrementalAlterConfigsRequest::Operation;
  IncrementalAlterConfigsRequest request{.resources = {{ConfigResourceType::topic, changes.topic}}};
  IncrementalAlterConfigsRequest::Resource& resource = request.resources.front();
  if (changes.topic.empty()) resource.resource_type = ConfigResourceType::broker;
  if (changes.broker.valid()) resource.resource_name = std::to_string(changes.broker.value);
  for (const auto& [name, value] : changes.set) resource.configs.push_back({name, Operation::set, value});
  for (const std::string& name : changes.removed) resource.configs.push_back({name, Operation::remove});
  const CallTarget target{changes.broker.valid() ? CallTarget::Kind::broker : CallTarget::Kind::any_broker,
                          changes.broker};
  return call_for_result(*runner_, target, request, [](const IncrementalAlterConfigsResponse& response) {
    return result_of(response.responses.at(0));
  });
}

Admin::Result Admin::reassign(const Partition& partition, std::optional<BrokerList> replicas) {
  const AlterPartitionReassignmentsRequest request{
      .topics = {{partition.topic, {{partition.index, std::move(replicas)}}}}};
  return call_for_result(*runner_, {CallTarget::Kind::controller}, request,
                         [](const AlterPartitionReassignmentsResponse& response) {
                           return response.error_code != ErrorCode::none
                                      ? result_of(response)
                                      : result_of(response.responses.at(0).partitions.at(0));
                         });
}

Admin::Moves Admin::list_reassignments() {
  std::vector<Move> moves;
  const auto read = [&](const ListPartitionReassignmentsResponse& response) {
    for (const auto& [topic, partitions] : response.topics) {
      for (const auto& [index, replicas, adding, removing] : partitions)
        moves.push_back({{topic, index}, replicas, adding, removing});
    }
    return result_of(response);
  };
  Result result =
      call_for_result(*runner_, {CallTarget::Kind::controller}, ListPartitionReassignmentsRequest{}, read);
  return {std::move(result), std::move(moves)};
}

Admin::Placement Admin::describe(const Partition& partition) {
  Placement placement;
  const auto read = [&](const MetadataResponse& response) {
    for (const auto& broker : response.brokers) placement.live_brokers.push_back(broker.node_id);
    const auto& partitions = response.topics.at(0).partitions;
    const auto found =
        std::ranges::find(partitions, partition.index, &MetadataResponse::Partition::partition_index);
    if (found == partitions.end()) return Result{.error = ErrorCode::unknown_topic_or_partition};
    placement.replicas = found->replica_nodes;
    return Result{};
  };
  const MetadataRequest request{.topics = std::vector<MetadataRequest::Topic>{{{}, partition.topic}},
                                .allow_auto_topic_creation = false};
  placement.error = call_for_result(*runner_, {}, request, read).error;
  return placement;
}

}  // namespace ksim
