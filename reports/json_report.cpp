#include "reports/json_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

namespace ksim {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(OffsetRange range) { return Json::array({range.first, range.last}); }

Json json_of(const Ledger& ledger) {
  return {{"sent", ledger.sent},
          {"acked", ledger.acked},
          {"failed", ledger.failed},
          {"unknown", ledger.unknown},
          {"errors", ledger.errors},
          {"lost", ledger.lost},
          {"unavailable", ledger.unavailable},
          {"duplicated", ledger.duplicated},
          {"reordered", ledger.reordered}};
}

Json json_of(const Finding& finding) {
  return {{"check", finding.check},
          {"class", finding_class_name(finding.kind)},
          {"partition", or_null(finding.partition)},
          {"offsets", finding.offsets ? json_of(*finding.offsets) : Json()},
          {"records", finding.records},
          {"at_ms", finding.at_ms},
          {"cause", finding.cause}};
}

Json json_of(const EpochRun& run) {
  return {{"offsets", json_of(run.offsets)}, {"leader_epoch", run.leader_epoch}};
}

Json json_of(const LostRange& lost) {
  return {{"offsets", json_of(lost.offsets)},
          {"leader_epoch", lost.leader_epoch},
          {"class", finding_class_name(lost.kind)}};
}

Json json_of(const BrokerResult& broker) {
  return {{"running", broker.running}, {"fenced", broker.fenced}, {"epoch", broker.epoch}};
}

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

Json json_of(const QuorumResult& quorum) {
  return {{"leader", name_or_null(quorum.leader)}, {"epoch", quorum.epoch}, {"hw", quorum.hw}};
}

Json json_of(const ControllerResult& controller) {
  return {{"running", controller.running}, {"state", name_or_null(controller.state)},
          {"epoch", controller.epoch},     {"leader", name_or_null(controller.leader)},
          {"hw", controller.hw},           {"leo", controller.leo}};
}

Json json_of(const ConsumerResult& consumer) {
  return {{"read", consumer.read},
          {"reread", consumer.reread},
          {"skipped", consumer.skipped},
          {"vanished", consumer.vanished},
          {"assigned", consumer.assigned}};
}

Json json_of(const TestCase::Failure& failure) {
  return {{"seed", failure.seed}, {"reasons", failure.reasons}, {"replay", failure.replay}};
}

Json json_of(const ReplicaResult& replica);
Json json_of(const TestCase& test);

Json array_of(const auto& items) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(json_of(item));
  return array;
}

// For keys known to be new. The ordinary insertion searches them all, which is quadratic in partitions.
void append(Json& object, std::string key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

Json object_of(const auto& map) {
  Json object = Json::object();
  for (const auto& [key, value] : map) append(object, fmt::to_string(key), json_of(value));
  return object;
}

Json json_of(const ReplicaResult& replica) {
  return {{"log_start", replica.log_start},
          {"hw", replica.hw},
          {"leo", replica.leo},
          {"log", array_of(replica.log)}};
}

Json json_of(const PartitionResult& partition) {
  return {{"leader", or_null(partition.leader)},
          {"leader_epoch", partition.leader_epoch},
          {"ar", partition.ar},
          {"isr", partition.isr},
          {"osr", partition.osr},
          {"elr", partition.elr},
          {"adding", partition.adding},
          {"removing", partition.removing},
          {"log_start", or_null(partition.log_start)},
          {"lw", or_null(partition.lw)},
          {"lso", or_null(partition.lso)},
          {"hw", or_null(partition.hw)},
          {"leo", or_null(partition.leo)},
          {"replicas", object_of(partition.replicas)},
          {"lost", array_of(partition.lost)}};
}

Json json_of(const TestCase& test) {
  return {
      {"scenario", test.scenario}, {"variant", or_null(test.variant)}, {"ok", test.ok()},
      {"seeds", test.runs},        {"failed_seeds", test.failed_runs}, {"failures", array_of(test.failures)}};
}

// ASCII only, so that no character of a user's reaches a terminal unescaped.
std::string document(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string json_report(const Result& result) {
  Json partitions = Json::object();
  partitions.get_ref<Json::object_t&>().reserve(result.partitions.size());
  for (const PartitionResult& partition : result.partitions)
    append(partitions, partition.name, json_of(partition));
  Json own_software = Json::object();
  for (const OwnSoftware& own : result.own_software)
    append(own_software, own.node,
           {{"kafka", own.kafka.empty() ? result.kafka : own.kafka}, {"switches", own.switches}});
  return document({{"format", Result::format},
                   {"scenario", result.scenario},
                   {"variant", or_null(result.variant)},
                   {"kafka", result.kafka},
                   {"coordinator", result.coordinator},
                   {"switches", result.switches},
                   {"own_software", std::move(own_software)},
                   {"seed", result.seed},
                   {"ok", result.ok},
                   {"hash", fmt::format("{:016x}", result.hash)},
                   {"virtual_ms", result.virtual_ms},
                   {"events", result.events},
                   {"messages", result.messages},
                   {"ledger", json_of(result.ledger)},
                   {"findings", array_of(result.findings)},
                   {"partitions", std::move(partitions)},
                   {"brokers", object_of(result.brokers)},
                   {"quorum", result.quorum ? json_of(*result.quorum) : Json()},
                   {"controllers", object_of(result.controllers)},
                   {"consumers", object_of(result.consumers)},
                   {"groups", Json::object()},
                   {"ignored_settings", result.ignored_settings},
                   {"failures", result.failures}});
}

std::string json_report(std::span<const TestCase> tests) {
  const std::int64_t passed = std::ranges::count_if(tests, &TestCase::ok);
  return document({{"format", Result::format},
                   {"ok", passed == std::ssize(tests)},
                   {"passed", passed},
                   {"failed", std::ssize(tests) - passed},
                   {"tests", array_of(tests)}});
}

}  // namespace ksim
