#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "sim/kernel/time.hpp"

namespace ksim::runner {

// To the millisecond, if it is as long: "250ms", "9.012s", "2m30s".
std::string spell(sim::Duration duration);
// "[1, 3]", in the order given.
std::string spell(const BrokerList& brokers);
// "1 record", "2 records".
std::string counted(std::int64_t count, std::string_view noun);
// "a, b and c"; of many, only the first few.
std::string listed(const std::vector<std::string>& items);

}  // namespace ksim::runner
