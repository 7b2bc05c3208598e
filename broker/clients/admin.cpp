#include "broker/clients/admin.hpp"

#include <algorithm>

#include "broker/clients/admin/call_runner.hpp"
#include "broker/clients/admin/leader_call.hpp"
#include "broker/clients/cluster/topic_entries.hpp"
#include "broker/protocol/messages/create_topics.hpp"
#include "broker/protocol/messages/delete_records.hpp"
#include "broker/protocol/messages/delete_topics.hpp"
#include "broker/protocol/messages/elect_leaders.hpp"
#include "broker/protocol/messages/list_offsets.hpp"

namespace ksim {
namespace {

using Result = Admin::Result;
using Answers = std::vector<LeaderOperation::Answer>;

constexpr CallRunner::Target controller{CallRunner::Target::Kind::controller};

std::vector<Result> all_with(ErrorCode error, std::size_t count) { return {count, Result{.error = error}}; }

// Creating and deleting topics: one result per name, from a broker that does not say NOT_CONTROLLER.
template <class Request, class Entries>
std::vector<Result> change_topics(CallRunner& runner, const Request& request, Entries entries) {
  CallRunner::Budget budget = runner.new_budget();
  while (const auto response = runner.call(controller, budget, request)) {
    const auto& answers = response->body.*entries;
    const auto misdirected = [](const auto& answer) {
      return answer.error_code == ErrorCode::not_controller;
    };
    if (std::ranges::any_of(answers, misdirected)) {
      runner.forget_controller();
      if (runner.back_off(budget)) continue;
      break;
    }
    std::vector<Result> results;
    for (const auto& topic : request.topics) {
      const auto found =
          std::ranges::find_if(answers, [&](const auto& answer) { return answer.name == topic.name; });
      results.push_back(found == answers.end()
                            ? Result{.error = ErrorCode::unknown_server_error}
                            : Result{found->error_code, found->error_message.value_or(""), found->topic_id});
    }
    return results;
  }
  return all_with(ErrorCode::request_timed_out, request.topics.size());
}

Result election_result(const ElectLeadersResponse& response, const Admin::Partition& partition) {
  for (const ElectLeadersResponse::Topic& topic : response.replica_election_results) {
    if (topic.topic != partition.topic) continue;
    for (const ElectLeadersResponse::Partition& answer : topic.partition_result) {
      if (answer.partition_id == partition.index)
        return {answer.error_code, answer.error_message.value_or("")};
    }
  }
  return {.error = ErrorCode::unknown_server_error};
}

// DeleteRecords and ListOffsets have the same shape: a number goes out per partition, and an offset returns.
template <class Request, class Question, class OffsetField>
auto ask_with(CallRunner& runner, Question question, OffsetField offset) {
  return [&runner, question, offset](CallRunner::Target target, const CallRunner::Budget& budget,
                                     const std::vector<Admin::PartitionAt>& partitions) {
    Request request;
    for (const Admin::PartitionAt& asked : partitions) {
      entry_for_topic(request.topics, &Request::Topic::name, asked.partition.topic)
          .partitions.push_back(question(asked));
    }
    Answers answers;
    const auto response = runner.attempt(target, budget, std::move(request));
    if (response == nullptr) return answers;
    for (const auto& topic : response->body.topics) {
      for (const auto& answer : topic.partitions) {
        answers.push_back(
            {{topic.name, answer.partition_index}, {.error = answer.error_code, .offset = answer.*offset}});
      }
    }
    return answers;
  };
}

}  // namespace

Admin::Admin(sim::Process& process, sim::Network& network, const AdminConfig& config,
             const std::vector<sim::HostId>& bootstrap)
    : runner_(std::make_unique<CallRunner>(process, network, config, bootstrap)) {}

Admin::~Admin() = default;

std::vector<Result> Admin::create_topics(const std::vector<NewTopic>& topics) {
  CreateTopicsRequest request;
  for (const NewTopic& topic : topics) {
    CreateTopicsRequest::Topic& entry = request.topics.emplace_back();
    entry.name = topic.name;
    entry.num_partitions = topic.replicas.empty() ? topic.partitions : -1;
    entry.replication_factor = topic.replicas.empty() ? topic.replication_factor : std::int16_t{-1};
    for (const BrokerList& replicas : topic.replicas) {
      entry.assignments.push_back({static_cast<std::int32_t>(entry.assignments.size()), replicas});
    }
    for (const auto& [name, value] : topic.config) entry.configs.push_back({name, value});
  }
  return change_topics(*runner_, request, &CreateTopicsResponse::topics);
}

std::vector<Result> Admin::delete_topics(const std::vector<std::string>& names) {
  DeleteTopicsRequest request;
  for (const std::string& name : names) request.topics.push_back({name});
  return change_topics(*runner_, request, &DeleteTopicsResponse::responses);
}

std::vector<Result> Admin::elect_leaders(Election type, const std::vector<Partition>& partitions) {
  ElectLeadersRequest request;
  request.election_type = static_cast<ElectionType>(type);
  request.topic_partitions.emplace();
  for (const Partition& partition : partitions) {
    entry_for_topic(*request.topic_partitions, &ElectLeadersRequest::Topic::topic, partition.topic)
        .partitions.push_back(partition.index);
  }
  CallRunner::Budget budget = runner_->new_budget();
  // Java's client would not ask again, but Kafka's tool never has a stale controller in mind.
  while (const auto response = runner_->call(controller, budget, request)) {
    std::vector<Result> results = all_with(response->body.error_code, partitions.size());
    if (response->body.error_code == ErrorCode::none) {
      std::ranges::transform(partitions, results.begin(), [&](const Partition& partition) {
        return election_result(response->body, partition);
      });
    }
    if (std::ranges::count(results, ErrorCode::not_controller, &Result::error) == 0) return results;
    runner_->forget_controller();
    if (!runner_->back_off(budget)) break;
  }
  return all_with(ErrorCode::request_timed_out, partitions.size());
}

std::vector<Result> Admin::delete_records(const std::vector<PartitionAt>& before) {
  const auto question = [](const PartitionAt& asked) {
    return DeleteRecordsRequest::Partition{asked.partition.index, Offset(asked.at)};
  };
  const LeaderOperation operation{.ask = ask_with<DeleteRecordsRequest>(
                                      *runner_, question, &DeleteRecordsResponse::Partition::low_watermark),
                                  .leader_moved = invalidates_metadata};
  return call_leaders(*runner_, operation, before);
}

std::vector<Result> Admin::list_offsets(const std::vector<PartitionAt>& timestamps) {
  const auto question = [](const PartitionAt& asked) {
    return ListOffsetsRequest::Partition{asked.partition.index, {}, asked.at};
  };
  const LeaderOperation operation{
      .ask = ask_with<ListOffsetsRequest>(*runner_, question, &ListOffsetsResponse::Partition::offset),
      .leader_moved =
          [](ErrorCode error) {
            return error == ErrorCode::not_leader_or_follower || error == ErrorCode::leader_not_available;
          },
      .waits_for_topic = false};
  return call_leaders(*runner_, operation, timestamps);
}

}  // namespace ksim
