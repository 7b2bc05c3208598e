#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "scenarios/plan/conditions.hpp"

namespace ksim::runner {

// Sets wanted values against actual ones. A wanted value that is not set always agrees. Conditions are
// compared at every change, so nothing is put into words unless `differences` is given.
class Comparison {
 public:
  explicit Comparison(std::vector<std::string>* differences = nullptr) : differences_(differences) {}

  bool agrees() const { return agrees_; }

  // Later differences are about this node's fields. The label must outlive the comparison.
  void about(BrokerId broker) { subject_ = broker; }
  void about(std::string_view label) { label_ = label; }

  // `words()` says how the two differ.
  template <class Words>
  void require(bool same, Words words) {
    if (same) return;
    agrees_ = false;
    if (differences_ != nullptr) note(words());
  }

  // An actual value that does not exist is in no range.
  void number(std::string_view field, const std::optional<plan::Range>& wanted,
              std::optional<std::int64_t> actual);
  void flag(std::string_view field, const std::optional<bool>& wanted, bool actual);
  void broker_set(std::string_view field, const std::optional<plan::BrokerIds>& wanted, BrokerList actual);
  void broker_order(std::string_view field, const std::optional<plan::BrokerIds>& wanted,
                    const BrokerList& actual);

 private:
  void note(std::string difference);

  std::vector<std::string>* differences_;
  BrokerId subject_;
  std::string_view label_;
  bool agrees_ = true;
};

}  // namespace ksim::runner
