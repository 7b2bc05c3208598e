#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

// Input beyond these is refused before anything runs. docs/scenarios.md lists them.
namespace ksim::plan::limits {

inline constexpr size_t file_bytes = size_t{4} << 20;
inline constexpr size_t nesting = 64;
// Both are counted after aliases and parameters are expanded.
inline constexpr size_t values = 500'000;
inline constexpr size_t text_bytes = size_t{16} << 20;

inline constexpr int32_t brokers = 1'000;
inline constexpr int32_t broker_id = 999'999;
inline constexpr size_t clients = 1'000;
inline constexpr size_t topics = 10'000;
inline constexpr int32_t partitions = 10'000;  // Kafka's controller creates no more at once
inline constexpr int64_t replicas = 300'000;
inline constexpr size_t name_length = 249;
inline constexpr size_t variants = 1'000;
inline constexpr size_t overrides = 100;  // in one variant

inline constexpr int64_t records = 10'000'000;  // in one step, or in one second
inline constexpr int32_t record_bytes = 64 << 20;
inline constexpr size_t step_nesting = 12;
inline constexpr int64_t steps = 10'000'000;  // repeats counted
inline constexpr auto duration = std::chrono::hours(24 * 365);

}  // namespace ksim::plan::limits
