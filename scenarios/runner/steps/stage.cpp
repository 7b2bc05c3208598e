#include "scenarios/runner/steps/stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

constexpr std::int64_t max_steps_per_instant = 100'000;

// A step that holds others can be pages long.
std::string shortened(std::string text) {
  std::size_t size = 160;
  if (text.size() <= size) return text;
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (size > 0 && continues_character(text[size])) --size;
  return text.substr(0, size) + "...";
}

}  // namespace

Stage::Stage(Cluster& on, sim::Process& director_process, std::string scenario_file)
    : cluster(on),
      director(director_process),
      interceptions(on),
      watches(on),
      triggers(on, watches),
      branch_ended(director_process),
      longest_latency(on.normal_link().max_latency),
      scenario_file_(std::move(scenario_file)) {}

Condition Stage::bind(const plan::Condition& condition, Node* self) {
  return {condition, Selector(cluster, remembered, self), cluster.view(), interceptions};
}

void Stage::fail(std::string message) {
  if (std::ranges::find(failures_, message) == failures_.end()) failures_.push_back(std::move(message));
  cluster.simulation().stop();
}

void Stage::fail(const plan::Step& step, std::string_view cause) {
  fail(fmt::format("{} failed at {}: {}", place_of(step), spell(elapsed()), cause));
}

void Stage::count_step(const plan::Step& step) {
  if (std::exchange(last_step_at_, director.now()) != director.now()) steps_this_instant_ = 0;
  if (++steps_this_instant_ > max_steps_per_instant) {
    throw sim::LimitExceeded(fmt::format("{} spins: {} steps ran at {} without time advancing",
                                         place_of(step), max_steps_per_instant, spell(elapsed())));
  }
}

std::string Stage::place_of(const plan::Step& step) const {
  const std::string text = shortened(to_string(step));
  if (step.line.number == 0) return fmt::format("`{}`", text);
  return fmt::format("{}:{}: `{}`", scenario_file_, step.line.number, text);
}

}  // namespace ksim::runner
