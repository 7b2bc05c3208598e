#include "sim/kernel/host.hpp"

#include "sim/kernel/process.hpp"

namespace ksim::sim {

Process* Host::process() const { return latest_ != nullptr && latest_->alive() ? latest_ : nullptr; }

Process& Host::start() {
  KSIM_ASSERT(process() == nullptr);
  if (!std::exchange(powered_, true)) {
    for (const auto& hook : simulation_.power_hooks_) hook(*this);
  }
  const std::uint32_t incarnation = latest_ != nullptr ? latest_->incarnation() + 1 : 1;
  Process& started = *simulation_.processes_.emplace_back(std::make_unique<Process>(*this, incarnation));
  latest_ = &started;
  started.emit(ProcessStarted{incarnation});
  return started;
}

void Host::power_off() {
  powered_ = false;
  if (Process* living = process()) living->kill(ExitReason::power_lost);
}

}  // namespace ksim::sim
