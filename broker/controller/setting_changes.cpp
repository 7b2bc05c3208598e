#include "broker/controller/setting_changes.hpp"

#include <set>
#include <string>
#include <utility>

#include "broker/controller/assignments.hpp"
#include "broker/releases/dynamic_settings.hpp"

namespace ksim {
namespace {

using AlteredResource = IncrementalAlterConfigsRequest::Resource;
using AlteredSetting = IncrementalAlterConfigsRequest::Config;

constexpr std::string_view min_isr_key = "min.insync.replicas";

bool is_topic(const AlteredResource& resource) { return resource.resource_type == ConfigResourceType::topic; }

std::optional<std::string> new_value(const AlteredSetting& setting) {
  return setting.config_operation == IncrementalAlterConfigsRequest::Operation::set ? setting.value
                                                                                    : std::nullopt;
}

AdminVerdict check_resource(const MetadataImage& image, const AlteredResource& resource) {
  if (is_topic(resource)) {
    if (image.topic(resource.resource_name) != nullptr) return std::nullopt;
    return AdminRefusal{ErrorCode::unknown_topic_or_partition, "There is no such topic."};
  }
  if (resource.resource_name.empty()) return std::nullopt;
  if (image.broker(broker_resource(resource.resource_name)) != nullptr) return std::nullopt;
  return AdminRefusal{ErrorCode::broker_id_not_registered, "There is no such broker."};
}

AdminVerdict check_change(const MetadataImage& image, const AlteredResource& resource,
                          const AlteredSetting& setting) {
  const std::optional<std::string> value = new_value(setting);
  if (!value && setting.config_operation != IncrementalAlterConfigsRequest::Operation::remove) {
    return AdminRefusal{ErrorCode::invalid_request, "A setting must be given a value, or removed."};
  }
  try {
    check_dynamic_setting(is_topic(resource) ? SettingScope::topic : SettingScope::broker, setting.name,
                          value);
  } catch (const SettingError& error) {
    return AdminRefusal{is_topic(resource) ? ErrorCode::invalid_config : ErrorCode::invalid_request,
                        error.what()};
  }
  const bool leaves_one_value = resource.resource_name.empty() && value;
  if (setting.name == min_isr_key && !is_topic(resource) && !leaves_one_value && has_elr(image)) {
    return AdminRefusal{
        ErrorCode::invalid_config,
        "With ELR, the cluster must have a min.insync.replicas, and a broker cannot have its own."};
  }
  return std::nullopt;
}

AdminVerdict alter_resource(const MetadataImage& image, const AlteredResource& resource,
                            MetadataRecords& records) {
  if (AdminVerdict verdict = check_resource(image, resource)) return verdict;
  for (const AlteredSetting& setting : resource.configs) {
    if (AdminVerdict verdict = check_change(image, resource, setting)) return verdict;
  }
  for (const AlteredSetting& setting : resource.configs) {
    std::optional<std::string> value = new_value(setting);
    // A broker's setting is written even if it stays the same.
    if (is_topic(resource)) {
      const Settings& current = image.topic(resource.resource_name)->overrides;
      const auto found = current.find(setting.name);
      if (found == current.end() ? !value : value == found->second) continue;
    }
    records.emplace_back(
        ConfigRecord{resource.resource_type, resource.resource_name, setting.name, std::move(value)});
  }
  return std::nullopt;
}

}  // namespace

Decision alter_settings(const MetadataImage& image, const IncrementalAlterConfigsRequest& request,
                        IncrementalAlterConfigsResponse& response) {
  Decision decision{{ChangeReason::settings_changed}};
  for (const AlteredResource& resource : request.resources) {
    response.responses.push_back(
        {.resource_type = resource.resource_type, .resource_name = resource.resource_name});
    report(alter_resource(image, resource, decision.records), response.responses.back());
  }
  // An ELR is complete only because the HW has stood still, which another minimum may end.
  std::set<std::string> cleared;
  for (const MetadataRecord& record : decision.records) {
    const auto& change = std::get<ConfigRecord>(record);
    if (change.name == min_isr_key && has_elr(image)) cleared.insert(change.resource_name);
  }
  for (const std::string& topic : cleared) decision.records.emplace_back(ClearElrRecord{topic});
  return request.validate_only ? Decision{} : std::move(decision);
}

}  // namespace ksim
