#include "scenarios/plan/nodes.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/error.hpp"
#include "scenarios/plan/vocabulary.hpp"

namespace ksim::plan {
namespace {

constexpr auto node_words =
    std::to_array<std::pair<std::string_view, Node::Kind>>({{"controller", Node::Kind::active_controller},
                                                            {"standby", Node::Kind::standby},
                                                            {"self", Node::Kind::self},
                                                            {"brokers", Node::Kind::brokers},
                                                            {"controllers", Node::Kind::controllers},
                                                            {"clients", Node::Kind::clients}});

std::optional<int32_t> number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  const auto number = parse_integer(text.substr(prefix.size()));
  if (!number || *number < 0 || *number > std::numeric_limits<int32_t>::max()) return std::nullopt;
  return static_cast<int32_t>(*number);
}

std::optional<std::string_view> argument_of(std::string_view opening, std::string_view text) {
  if (!text.starts_with(opening) || !text.ends_with(')')) return std::nullopt;
  return trimmed(text.substr(opening.size(), text.size() - opening.size() - 1));
}

Node node_of(Node::Kind kind, int32_t id = 0, std::string_view name = {}, PartitionName partition = {}) {
  Node node(id);
  node.kind = kind;
  node.name = name;
  node.partition = std::move(partition);
  return node;
}

}  // namespace

PartitionName PartitionName::parse(std::string_view text) {
  const size_t dash = text.rfind('-');
  const auto number =
      dash == std::string_view::npos || dash == 0 ? std::nullopt : number_after("-", text.substr(dash));
  if (!number) {
    throw PlanError(
        fmt::format("{} is not a partition: write the topic and the index, as in orders-0", in_quotes(text)));
  }
  return {std::string(text.substr(0, dash)), *number};
}

Node Node::parse(std::string_view text) {
  for (const auto& [word, meaning] : node_words) {
    if (text == word) return node_of(meaning);
  }
  if (const auto number = number_after("", text)) return *number;
  if (const auto number = number_after("broker-", text)) return *number;
  if (const auto number = number_after("controller-", text)) return node_of(Node::Kind::controller, *number);
  if (const auto led = argument_of("leader(", text))
    return node_of(Node::Kind::leader, 0, {}, PartitionName::parse(*led));
  if (const auto rack = argument_of("rack(", text)) return node_of(Node::Kind::rack, 0, *rack);
  if (argument_of("coordinator(", text)) throw PlanError("consumer groups are not supported yet");
  if (is_name(text) && !parse_integer(text)) return node_of(Node::Kind::named, 0, text);
  throw PlanError(
      fmt::format("{} is not a node: write a broker's id, a client's name, controller-1, leader(orders-0), "
                  "brokers or a list such as [1, 2]",
                  in_quotes(text)));
}

std::string to_string(const PartitionName& partition) {
  return fmt::format("{}-{}", partition.topic, partition.index);
}

std::string to_string(const Node& node) {
  for (const auto& [word, meaning] : node_words) {
    if (node.kind == meaning) return std::string(word);
  }
  switch (node.kind) {
    case Node::Kind::broker: return std::to_string(node.id);
    case Node::Kind::controller: return fmt::format("controller-{}", node.id);
    case Node::Kind::leader: return fmt::format("leader({})", to_string(node.partition));
    case Node::Kind::rack: return fmt::format("rack({})", node.name);
    default: return node.name;
  }
}

}  // namespace ksim::plan
