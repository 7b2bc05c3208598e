#include "broker/controller/zookeeper/znodes.hpp"

namespace ksim::znode {

Settings decode_settings(const ZkAnswer& answer) {
  Settings settings;
  const Config config = decode<Config>(answer).value_or(Config{});
  for (const auto& [name, value] : config.entries) settings[name] = value;
  return settings;
}

std::string encode_settings(const Settings& settings) {
  Config config;
  for (const auto& [name, value] : settings) config.entries.push_back({name, value});
  return wire::encode(config);
}

std::vector<ConfigRecord> differences(std::string_view path, const Settings& before, const Settings& after) {
  const auto type =
      below(topic_settings, path) ? ConfigRecord::Resource::topic : ConfigRecord::Resource::broker;
  const std::string resource(path == settings_of(BrokerId()) ? "" : path.substr(path.rfind('/') + 1));
  std::vector<ConfigRecord> records;
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) records.push_back({type, resource, name, std::nullopt});
  }
  for (const auto& [name, value] : after) {
    if (!before.contains(name) || before.at(name) != value) records.push_back({type, resource, name, value});
  }
  return records;
}

}  // namespace ksim::znode
