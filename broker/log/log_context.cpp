#include "broker/log/log_context.hpp"

#include <utility>

namespace ksim {
namespace {

constexpr int background_threads = 10;

}  // namespace

LogContext::LogContext(sim::Process& process, sim::Disk& disk, FailureHandler on_failure,
                       sim::Duration producer_id_expiration, const Switches& has)
    : process_(process),
      disk_(disk),
      on_failure_(std::move(on_failure)),
      producer_id_expiration_(producer_id_expiration),
      has_(has),
      random_(process.random("log")) {}

void LogContext::run_in_background(std::function<void()> task) {
  tasks_.push_back(std::move(task));
  if (workers_ == background_threads) return;
  ++workers_;
  process_.spawn([this] { work(); });
}

bool LogContext::run_guarded(const std::function<void()>& task) {
  try {
    disk_.access();
    task();
    return true;
  } catch (const sim::IoError& error) {
    on_failure_(error);
    return false;
  }
}

void LogContext::work() {
  while (!tasks_.empty()) {
    const auto task = std::move(tasks_.front());
    tasks_.pop_front();
    run_guarded(task);
  }
  --workers_;
}

}  // namespace ksim
