#include "scenarios/runner/cluster/admin_requests.hpp"

#include <cstdint>

namespace ksim::runner {

Admin::Result create_topic(Admin& admin, const plan::Topic& topic) {
  Admin::NewTopic request{.name = topic.name, .config = {topic.config.begin(), topic.config.end()}};
  for (const plan::BrokerIds& ids : topic.replicas) {
    BrokerList& replicas = request.replicas.emplace_back();
    for (const std::int32_t id : ids) replicas.push_back(BrokerId(id));
  }
  if (topic.replicas.empty()) {
    request.partitions = topic.partitions.value_or(-1);
    request.replication_factor = static_cast<std::int16_t>(topic.replication_factor.value_or(-1));
  }
  return admin.create_topics({request}).front();
}

std::string error_words(const Admin::Result& result) {
  const std::string name(error_name(result.error));
  return result.message.empty() ? name : name + ": " + result.message;
}

}  // namespace ksim::runner
