#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace ksim::plan {

// The way from the top of a scenario to one value: keys, and positions in lists from 0.
using Path = std::vector<std::string>;

// Bad input. what() is the whole message: the place, when it is known, and the cause.
class PlanError : public std::runtime_error {
 public:
  explicit PlanError(const std::string& cause) : std::runtime_error(cause), cause_(cause) {}
  // `place` is "orders.yaml:12", or "--set acks", or a path spelt out.
  PlanError(const std::string& place, const std::string& cause, Path path = {})
      : std::runtime_error(place + ": " + cause), cause_(cause), path_(std::move(path)), placed_(true) {}

  const std::string& cause() const { return cause_; }
  const Path& path() const { return path_; }
  bool placed() const { return placed_; }

 private:
  std::string cause_;
  Path path_;
  bool placed_ = false;
};

}  // namespace ksim::plan

namespace ksim {
using plan::PlanError;
}
