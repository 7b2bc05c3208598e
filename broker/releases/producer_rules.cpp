#include "broker/releases/producer_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace ksim {
namespace {

constexpr const char* in_flight_key = "max.in.flight.requests.per.connection";

// Asking for idempotence changes the defaults that it needs, and contradicting it is an error.
void demand_idempotence(ProducerConfig& config, const Settings& given) {
  const int32_t most_in_flight = config.has.five_batches_remembered ? 5 : 1;
  if (!given.contains("acks")) config.acks = -1;
  if (!given.contains("retries")) config.retries = std::numeric_limits<int32_t>::max();
  if (!given.contains(in_flight_key)) config.max_in_flight_requests_per_connection = most_in_flight;
  if (config.retries == 0) throw SettingError("retries", "enable.idempotence: true needs retries above 0");
  if (config.acks != -1) throw SettingError("acks", "enable.idempotence: true needs acks: all");
  if (config.max_in_flight_requests_per_connection > most_in_flight) {
    throw SettingError(in_flight_key, fmt::format("{} above {} needs enable.idempotence: false",
                                                  in_flight_key, most_in_flight));
  }
}

// Idempotence that is on only by default gives way to acks and retries, and before 4.0 to max.in.flight.
void offer_idempotence(ProducerConfig& config, Release release) {
  const bool too_many = config.max_in_flight_requests_per_connection > 5;
  if (too_many && release.includes("4.0.0")) {
    throw SettingError(in_flight_key,
                       fmt::format("{} above 5 needs enable.idempotence: false", in_flight_key));
  }
  config.enable_idempotence =
      config.has.default_idempotence_works && config.retries != 0 && config.acks == -1 && !too_many;
}

}  // namespace

void apply_producer_rules(ProducerConfig& config, const Settings& given, Release release) {
  if (config.enable_idempotence) {
    given.contains("enable.idempotence") ? demand_idempotence(config, given)
                                         : offer_idempotence(config, release);
  }
  const auto partitioner = given.find("partitioner.class");
  if (partitioner != given.end() && partitioner->second.ends_with("DefaultPartitioner") &&
      config.has.uniform_sticky_partitioner) {
    throw SettingError(
        partitioner->first,
        "partitioner.class: for DefaultPartitioner, turn the switch uniform-sticky-partitioner off");
  }
}

}  // namespace ksim
