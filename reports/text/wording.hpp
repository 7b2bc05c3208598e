#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/kernel/time.hpp"

// How numbers, times and names read in reports.
namespace ksim::wording {

// "1,234,567".
std::string number(std::int64_t value);
// "1 record", "2 records".
std::string count(std::int64_t value, std::string_view noun);
// "4" or "4-9".
std::string range(std::int64_t first, std::int64_t last);
// "offset 4" or "offsets 4-9".
std::string offsets(std::int64_t first, std::int64_t last);
// A moment of the run: "9.213s", "6m11.250s", "2h03m00s".
std::string moment(sim::Duration since_start);
// A length of time: "250 ms", "31 s", "30.4 s".
std::string duration(sim::Duration length);
// "broker 1" for the host "broker-1"; other names stay as they are.
std::string node(std::string_view host);
// Of names from node(): "brokers 1, 2 and 3", "broker 1 and shop". A long list is cut short.
std::string nodes(std::vector<std::string> names);

}  // namespace ksim::wording
