#include "scenarios/plan/validation/releases.hpp"

#include <algorithm>
#include <set>

#include "broker/releases/features.hpp"
#include "scenarios/plan/software.hpp"
#include "scenarios/plan/validation/placing.hpp"

namespace ksim::plan {
namespace {

// Each flip alone first, so that an error has the line of the one at fault.
void check_flips(const SwitchFlips& own, const Software& software) {
  inside("switches", [&] {
    for (const auto& flip : own) {
      inside(flip.first,
             [&] { by_release([&] { switches_of({software.release, software.coordinator, {}, {flip}}); }); });
    }
    by_release([&] { switches_of(software); });
  });
}

void check_runnable(const Software& server) {
  by_release([&] { require_runnable(server); });
}

}  // namespace

void check_releases(const Plan& plan) {
  const Cluster& cluster = plan.cluster;
  const Software common =
      inside("cluster", [&] { return inside_config([&] { return controller_software(plan); }); });
  check_flips(plan.switches, common);
  std::set<ksim::Release> of_brokers;
  inside("cluster", [&] {
    const bool is_run = common.coordinator == CoordinatorMode::kraft ||
                        std::ranges::count(cluster.brokers, "", &Broker::kafka) > 0;
    if (is_run) inside("coordinator", [&] { check_runnable(common); });
    inside_each("brokers", cluster.brokers, [&](const Broker& broker) {
      const Software software = inside_config([&] { return software_of(plan, broker); });
      check_flips(broker.switches, software);
      inside("kafka", [&] { check_runnable(software); });
      if (!broker.rack.empty())
        inside("rack", [&] { by_release([&] { require_feature(features::racks, software); }); });
      of_brokers.insert(software.release);
    });
  });

  const auto check_talks = [&](ksim::Release client) {
    for (const ksim::Release broker : of_brokers)
      inside("kafka", [&] { by_release([&] { require_compatible(client, broker); }); });
  };
  const auto check_client = [&](const auto& client) {
    const Software software = client_software(plan, client.kafka, client.switches);
    check_flips(client.switches, software);
    check_talks(software.release);
  };
  // Unless it is given a release, the admin client stands for whichever tool fits the cluster.
  if (!plan.admin.kafka.empty())
    inside(admin_name, [&] { check_talks(ksim::Release::parse(plan.admin.kafka)); });
  inside_named("producers", plan.producers, check_client);
  inside_named("consumers", plan.consumers, check_client);
}

}  // namespace ksim::plan
