#include "scenarios/runner/judging/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

bool same_id(std::int32_t wanted, BrokerId actual) { return wanted == actual.value; }

std::string brokers_differ(std::string_view field, const plan::BrokerIds& wanted, const BrokerList& actual) {
  return fmt::format("{} is {}, wanted [{}]", field, spell(actual), fmt::join(wanted, ", "));
}

}  // namespace

void Comparison::number(std::string_view field, const std::optional<plan::Range>& wanted,
                        std::optional<std::int64_t> actual) {
  if (!wanted) return;
  require(actual && wanted->contains(*actual), [&] {
    const std::string found = actual ? fmt::format("is {}", *actual) : "does not exist";
    return fmt::format("{} {}, wanted {}", field, found, to_string(*wanted));
  });
}

void Comparison::flag(std::string_view field, const std::optional<bool>& wanted, bool actual) {
  if (!wanted) return;
  require(*wanted == actual, [&] { return fmt::format("{} is {}, wanted {}", field, actual, *wanted); });
}

void Comparison::broker_set(std::string_view field, const std::optional<plan::BrokerIds>& wanted,
                            BrokerList actual) {
  if (!wanted) return;
  const auto is_actual = [&](std::int32_t id) { return contains(actual, BrokerId(id)); };
  const auto is_wanted = [&](BrokerId id) { return std::ranges::count(*wanted, id.value) > 0; };
  require(std::ranges::all_of(*wanted, is_actual) && std::all_of(actual.begin(), actual.end(), is_wanted),
          [&] {
            std::sort(actual.begin(), actual.end());
            return brokers_differ(field, *wanted, actual);
          });
}

void Comparison::broker_order(std::string_view field, const std::optional<plan::BrokerIds>& wanted,
                              const BrokerList& actual) {
  if (!wanted) return;
  require(std::equal(wanted->begin(), wanted->end(), actual.begin(), actual.end(), same_id),
          [&] { return brokers_differ(field, *wanted, actual); });
}

void Comparison::note(std::string difference) {
  if (subject_.valid()) difference = fmt::format("on broker {}, {}", subject_.value, difference);
  if (!label_.empty()) difference = fmt::format("on {}, {}", label_, difference);
  differences_->push_back(std::move(difference));
}

}  // namespace ksim::runner
