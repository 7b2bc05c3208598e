#pragma once

#include <string>

#include "broker/clients/admin.hpp"
#include "scenarios/plan/steps.hpp"

namespace ksim::runner {

BrokerList broker_list(const plan::BrokerIds& ids);
std::vector<BrokerList> broker_lists(const std::vector<plan::BrokerIds>& lists);

// One topic a request, because Kafka limits how many metadata records a request may cause.
Admin::Result create_topic(Admin& admin, const plan::Topic& topic);

// "INVALID_CONFIG: ...".
std::string error_words(const Admin::Result& result);

}  // namespace ksim::runner
