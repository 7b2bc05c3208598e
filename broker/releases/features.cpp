#include "broker/releases/features.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ksim {

void require_feature(const Feature& feature, const Software& software) {
  const Release release = software.release;
  const bool later_in_kraft = software.coordinator == CoordinatorMode::kraft && !feature.kraft_since.empty();
  const std::string_view since = later_in_kraft ? feature.kraft_since : feature.since;
  if (!release.includes(since)) {
    throw ReleaseError(fmt::format("{} needs Kafka {} or later{}, not {}", feature.name, since,
                                   later_in_kraft ? " with KRaft" : "", release.name()));
  }
  if (feature.needs_protocol && software.protocol && !software.protocol->includes(since)) {
    throw ReleaseError(fmt::format("{} needs the inter-broker protocol of {} or later, not {}", feature.name,
                                   Release::parse(since).line(), software.protocol->line()));
  }
  if (release.includes(feature.removed_in)) {
    throw ReleaseError(fmt::format("{} was removed in Kafka {}, and this is {}", feature.name,
                                   feature.removed_in, release.name()));
  }
}

void require_runnable(const Software& server) {
  const bool kraft = server.coordinator == CoordinatorMode::kraft;
  require_feature(kraft ? features::kraft : features::zookeeper, server);
  switches_of(server);
  const Release own = server.release;
  const Release protocol = server.protocol.value_or(own).first_patch();
  const auto refuse = [&](std::string_view cause) {
    throw ReleaseError(fmt::format("Kafka {} cannot run with the {} of {}: {}", own.name(),
                                   kraft ? "metadata version" : "inter-broker protocol", protocol.line(),
                                   cause));
  };
  if (protocol > own) refuse("it is newer");
  if (kraft && own.includes("4.0.0") && !protocol.includes("3.3.0"))
    refuse("the oldest that it knows is 3.3");
  if (kraft && own.includes("3.0.0") && !protocol.includes("3.0.0")) refuse("that preview had no upgrade");
}

void require_compatible(Release client, Release broker) {
  const auto refuse = [&](std::string_view cause) {
    throw ReleaseError(fmt::format("a client of Kafka {} cannot talk to a broker of {}: {}", client.name(),
                                   broker.name(), cause));
  };
  if (std::max(client, broker).includes("4.0.0") && !std::min(client, broker).includes("2.1.0")) {
    refuse("4.0 dropped the protocol of releases before 2.1 (KIP-896)");
  }
  if (client.first_patch() <= broker) return;
  if (!client.includes("0.10.2.0")) refuse("clients before 0.10.2 need a broker that is no older");
  if (!broker.includes("0.10.0.0")) refuse("clients need a broker of 0.10.0 or later");
}

}  // namespace ksim
