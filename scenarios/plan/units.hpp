#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "scenarios/plan/plan.hpp"

// Quantities as a scenario spells them. Parsing is exact, and throws PlanError.
namespace ksim::plan {

sim::Duration parse_duration(std::string_view text);         // 2m30s, 0.5ms
sim::Duration parse_signed_duration(std::string_view text);  // -2s
DurationRange parse_duration_range(std::string_view text);   // 1ms..3ms, 2ms
int64_t parse_bytes(std::string_view text);                  // 100, 4KiB, 1.5GB
int64_t parse_bandwidth(std::string_view text);              // 10Gbit
Rate parse_rate(std::string_view text);                      // 100/s, 1/10s
Range parse_range(std::string_view text);                    // 5, 3..7, 1.., >=1, any

std::string format_duration(sim::Duration duration);
std::string format_duration_range(const DurationRange& range);
std::string format_bytes(int64_t bytes);
std::string format_bandwidth(int64_t bits_a_second);
std::string format_rate(const Rate& rate);

}  // namespace ksim::plan
