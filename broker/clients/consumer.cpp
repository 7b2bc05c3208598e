#include "broker/clients/consumer.hpp"

#include <algorithm>
#include <utility>

#include "broker/clients/consumer/fetcher.hpp"
#include "broker/clients/consumer/position_resolver.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

class Consumer::Impl {
 public:
  Impl(sim::Process& process, sim::Network& network, ConsumerConfig config,
       const std::vector<sim::HostId>& bootstrap, const std::vector<std::string>& topics)
      : config_(std::move(config)),
        client_(process, network, config_, bootstrap,
                {.max_in_flight = max_in_flight,
                 .allow_auto_topic_creation = config_.allow_auto_create_topics,
                 .on_metadata = [this] { assignment_.follow_metadata(); },
                 .on_activity = [this] { on_activity(); }}),
        assignment_(client_, config_.auto_offset_reset, topics),
        resolver_(client_, assignment_, config_),
        fetcher_(client_, assignment_, config_),
        retry_timer_(process, [this] { on_activity(); }),
        attention_(process) {}

  std::span<const ConsumedBatch> poll(sim::Duration timeout) {
    KSIM_ASSERT(!closed_ && !attention_.has_waiters());
    const sim::Time deadline = client_.now() + timeout;
    polled_.clear();
    while (!std::exchange(woken_, false)) {
      fetcher_.collect(polled_);
      send_requests();
      if (!polled_.empty() || (!woken_ && !attention_.wait_until(deadline))) break;
    }
    return {polled_.data(), polled_.size()};
  }

  void wakeup() {
    woken_ = true;
    attention_.notify();
  }

  const Assignment& assignment() const { return assignment_; }

  void close() {
    closed_ = true;
    const sim::Time deadline = client_.now() + std::min(close_timeout, config_.request_timeout);
    attention_.wait_until(deadline, [this] { return fetcher_.close_sessions(); });
    client_.close();
  }

 private:
  static constexpr std::size_t max_in_flight = 100;
  static constexpr sim::Duration close_timeout = std::chrono::seconds(30);

  // An empty fetch is followed by the next without waking the polling fiber.
  void on_activity() {
    if (!attention_.has_waiters()) return;
    if (fetcher_.has_batches() || closed_) {
      attention_.notify_one_next();
    } else {
      send_requests();
    }
  }

  void send_requests() {
    const sim::Time resolver_wake = resolver_.send_requests();
    const sim::Time wake = std::min(resolver_wake, fetcher_.send_requests());
    if (wake < sim::never) retry_timer_.arm_no_later_than(wake);
  }

  const ConsumerConfig config_;
  ClusterClient client_;
  Assignment assignment_;
  PositionResolver resolver_;
  Fetcher fetcher_;
  sim::Timer retry_timer_;
  sim::Signal attention_;
  std::vector<ConsumedBatch> polled_;
  bool woken_ = false;
  bool closed_ = false;
};

Consumer::Consumer(sim::Process& process, sim::Network& network, const ConsumerConfig& config,
                   const std::vector<sim::HostId>& bootstrap, const std::vector<std::string>& topics)
    : impl_(std::make_unique<Impl>(process, network, config, bootstrap, topics)) {}

Consumer::~Consumer() = default;

std::span<const ConsumedBatch> Consumer::poll(sim::Duration timeout) { return impl_->poll(timeout); }

void Consumer::wakeup() { impl_->wakeup(); }

std::optional<Offset> Consumer::position(std::string_view topic, std::int32_t partition) const {
  const AssignedPartition* assigned = impl_->assignment().find(topic, partition);
  if (assigned == nullptr || assigned->state == AssignedPartition::State::resetting ||
      !assigned->position.valid()) {
    return std::nullopt;
  }
  return assigned->position;
}

const std::vector<ConsumerFailure>& Consumer::failures() const { return impl_->assignment().failures(); }

void Consumer::close() { impl_->close(); }

}  // namespace ksim
