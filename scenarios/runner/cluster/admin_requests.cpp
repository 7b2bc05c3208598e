#include "scenarios/runner/cluster/admin_requests.hpp"

#include <algorithm>
#include <cstdint>

namespace ksim::runner {

BrokerList broker_list(const plan::BrokerIds& ids) {
  BrokerList brokers;
  for (const std::int32_t id : ids) brokers.push_back(BrokerId(id));
  return brokers;
}

std::vector<BrokerList> broker_lists(const std::vector<plan::BrokerIds>& lists) {
  std::vector<BrokerList> converted(lists.size());
  std::ranges::transform(lists, converted.begin(), broker_list);
  return converted;
}

Admin::Result create_topic(Admin& admin, const plan::Topic& topic) {
  Admin::NewTopic request{.name = topic.name, .config = {topic.config.begin(), topic.config.end()}};
  request.replicas = broker_lists(topic.replicas);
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
