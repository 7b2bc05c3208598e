#include "broker/controller/kraft/node_files.hpp"

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "broker/controller/topic_admin.hpp"
#include "broker/log/checkpoint_file.hpp"
#include "broker/metadata/coordinator_link.hpp"
#include "sim/disk/disk.hpp"

namespace ksim {
namespace {

constexpr std::string_view properties_name = "meta.properties";
constexpr std::string_view quorum_state_name = "quorum-state";

/// What follows `label`, up to the end of the line or a comma. Empty if the label is missing.
std::string_view value_after(std::string_view text, std::string_view label) {
  const std::size_t position = text.find(label);
  if (position == std::string_view::npos) return {};
  text.remove_prefix(position + label.size());
  return text.substr(0, text.find_first_of("\n,"));
}

}  // namespace

Uuid load_directory_id(sim::Directory& root, BrokerId node, sim::Random random) {
  if (root.find_file(properties_name) == nullptr) {
    const std::string fresh = fmt::format("cluster.id={}\ndirectory.id={}\nnode.id={}\nversion=1\n",
                                          cluster_id, format_uuid(random_uuid(random)), node.value);
    replace_file(root, properties_name, sim::Bytes::copy_of(fresh));
  }
  const std::string text = root.find_file(properties_name)->read_text();
  const std::optional<Uuid> id = parse_uuid(value_after(text, "directory.id="));
  if (!id || value_after(text, "cluster.id=") != cluster_id ||
      parse_decimal<std::int32_t>(value_after(text, "node.id=")) != node.value) {
    throw sim::IoError("meta.properties is damaged, or belongs to another node");
  }
  return *id;
}

ElectionState read_quorum_state(const sim::Directory& directory) {
  const sim::FileRef file = directory.find_file(quorum_state_name);
  if (file == nullptr) return {};
  const std::string text = file->read_text();
  const auto leader = parse_decimal<std::int32_t>(value_after(text, R"("leaderId":)"));
  const auto epoch = parse_decimal<std::int32_t>(value_after(text, R"("leaderEpoch":)"));
  const auto vote = parse_decimal<std::int32_t>(value_after(text, R"("votedId":)"));
  if (!leader || !epoch || !vote) throw sim::IoError("quorum-state is damaged");
  return {LeaderEpoch(*epoch), BrokerId(*leader), BrokerId(*vote)};
}

void write_quorum_state(sim::Directory& directory, const ElectionState& state, const BrokerList& voters) {
  std::string listed;
  for (const BrokerId voter : voters) {
    listed += fmt::format(R"({}{{"voterId":{}}})", listed.empty() ? "" : ",", voter.value);
  }
  const std::string text =
      fmt::format(R"({{"clusterId":"","leaderId":{},"leaderEpoch":{},"votedId":{},"appliedOffset":0,)"
                  R"("currentVoters":[{}],"data_version":0}})",
                  state.leader.value, state.epoch.value, state.voted_for.value, listed);
  replace_file(directory, quorum_state_name, sim::Bytes::copy_of(text));
}

}  // namespace ksim
