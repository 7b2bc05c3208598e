#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ksim::plan {

// The way from the top of a scenario to one value: keys, and positions in lists from 0.
using Path = std::vector<std::string>;

// Bad input. what() is the whole message: the place, when it is known, and the cause.
class PlanError : public std::runtime_error {
 public:
  explicit PlanError(const std::string& cause) : std::runtime_error(cause), cause_(cause) {}
  // `place` is "orders.yaml:12", or "--set acks", or a path spelt out.
  PlanError(const std::string& place, const std::string& cause)
      : std::runtime_error(place + ": " + cause), cause_(cause) {}

  const std::string& cause() const { return cause_; }
  const Path& path() const { return path_; }
  // Called on the way out of each key or list position, innermost first.
  void leave(std::string_view step) { path_.emplace(path_.begin(), step); }

 private:
  std::string cause_;
  Path path_;
};

// Does the work, and adds `step` to the path of any PlanError.
template <class Work>
decltype(auto) inside(std::string_view step, const Work& work) {
  try {
    return work();
  } catch (PlanError& error) {
    error.leave(step);
    throw;
  }
}

}  // namespace ksim::plan

namespace ksim {
using plan::PlanError;
}
