#include "broker/clients/producer.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "broker/clients/producer/accumulator.hpp"
#include "broker/clients/producer/sender.hpp"

namespace ksim {

class Producer::Impl {
 public:
  Impl(sim::Process& process, sim::Network& network, ProducerConfig config,
       const std::vector<sim::HostId>& bootstrap)
      : process_(process),
        config_(std::move(config)),
        largest_record_(std::min<std::int64_t>(config_.max_request_size, config_.buffer_memory)),
        client_(process, network, connection_config(config_), bootstrap,
                {.max_in_flight = static_cast<std::size_t>(config_.max_in_flight_requests_per_connection),
                 .oversleep = poll_slack(config_.request_timeout),
                 .on_metadata = [this] { new_metadata_.notify(); },
                 .on_activity = [this] { run_sender(); }}),
        accumulator_(process, config_),
        sender_(client_, accumulator_, config_),
        sender_timer_(process, [this] { run_sender(); }),
        new_metadata_(process),
        source_needs_fiber_(process) {
    wake_sender();
  }

  Topic topic(std::string_view name) {
    TopicRoutes& routes = client_.metadata().topic(name);
    for (const TopicQueues& known : topics_) {
      if (&known.routes == &routes) return {known.slot};
    }
    topics_.push_back({routes, static_cast<std::uint32_t>(topics_.size())});
    if (!config_.has.sticky_partitioner && config_.partitioner_class == Partitioner::built_in) {
      topics_.back().round_robin = static_cast<std::uint32_t>(process_.random("first turn").below(1U << 31));
    }
    return {topics_.back().slot};
  }

  void send(Topic topic, const ProducerRecord& record, const Delivery* delivery) {
    if (load_.source != nullptr) {
      // Its records were due first, and this one changes how many more of them fit.
      catch_up();
      wake_sender();
    }
    Send send{&topics_[topic.slot], &record, delivery};
    if (attempt(send, process_.now(), process_.wall_clock()) != Obstacle::none) block(send);
    if (accumulator_.take_news()) wake_sender();
  }

  SendResult wait(const Delivery& delivery) {
    accumulator_.outcomes().wait([&] { return delivery->has_value(); });
    return **delivery;
  }

  void send_from(Topic topic, RecordSource& source) {
    KSIM_ASSERT(load_.source == nullptr && !load_.blocked);
    if (closed_) return;
    load_ = {&source, {&topics_[topic.slot]}};
    while (load_.source != nullptr || load_.blocked) {
      wake_sender();
      source_needs_fiber_.wait([this] { return load_.blocked || load_.source == nullptr; });
      if (load_.blocked) block(load_.last);
      load_.blocked = false;
    }
    wake_sender();
  }

  void stop_source() {
    if (load_.source == nullptr) return;
    catch_up();
    load_.source = nullptr;
    source_needs_fiber_.notify();
  }

  std::int64_t unfinished() const { return accumulator_.unfinished_records() + blocked_sends_; }

  std::int64_t unsealed() const { return accumulator_.unsealed_records() + blocked_sends_; }

  void flush() {
    catch_up();
    const std::int64_t horizon = accumulator_.batches_opened();
    ++flushes_;
    wake_sender();
    accumulator_.outcomes().wait([&] {
      const ProducerBatch* oldest = accumulator_.oldest();
      return oldest == nullptr || oldest->origin >= horizon;
    });
    --flushes_;
  }

  void close() {
    stop_source();
    closed_ = true;
    new_metadata_.notify();
    accumulator_.space().notify();
    flush();
    accumulator_.outcomes().wait([this] { return blocked_sends_ == 0; });
    client_.close();
    sender_timer_.cancel();
    stopped_ = true;
  }

 private:
  enum class Obstacle : std::uint8_t { none, metadata, memory };

  /// One record on its way into a batch.
  struct Send {
    TopicQueues* topic = nullptr;
    const ProducerRecord* record = nullptr;
    const Delivery* delivery = nullptr;
    /// Chosen once, however long the record then waits for memory.
    std::optional<std::int32_t> partition;
    const PartitionQueue* queue = nullptr;
  };

  struct SteadyLoad {
    RecordSource* source = nullptr;
    Send last;
    /// `last` is waiting, in the fiber of send_from().
    bool blocked = false;
    /// Until then, records are appended as of their own times. Later ones have been held up.
    sim::Time on_time_until = sim::Time::min();
  };

  // Java's sender sleeps in epoll until the timeout, and Linux may wake it this much later. That is usually
  // time enough for the broker's own REQUEST_TIMED_OUT, which is due at the same moment.
  static sim::Duration poll_slack(sim::Duration timeout) {
    return std::min<sim::Duration>(timeout / 1000, std::chrono::milliseconds(100));
  }

  static ClientConfig connection_config(ClientConfig config) {
    if (!config.has.producer_timeouts) config.request_timeout = config.connections_max_idle = sim::forever;
    return config;
  }

  // Queues or refuses the record, or says what is in the way.
  Obstacle attempt(Send& send, sim::Time at, Timestamp timestamp) {
    if (closed_) [[unlikely]]
      return refuse(send, ErrorCode::unknown_server_error);
    if (!send.partition) {
      TopicRoutes& routes = send.topic->routes;
      routes.needed_until = at + config_.metadata_max_idle;
      if (std::ssize(routes.partitions) <= std::max(send.record->partition, 0)) return Obstacle::metadata;
      if (size_upper_bound(*send.record) > largest_record_) [[unlikely]]
        return refuse(send, ErrorCode::message_too_large);
      send.partition = choose_partition(*send.topic, *send.record);
    }
    ProducerBatch* batch = accumulator_.append(*send.topic, *send.partition, *send.record, at, timestamp);
    if (batch == nullptr) return Obstacle::memory;
    if (send.delivery != nullptr) batch->watchers.push_back({batch->records() - 1, *send.delivery});
    send.queue = batch->queue;
    return Obstacle::none;
  }

  std::int32_t choose_partition(TopicQueues& topic, const ProducerRecord& record) const {
    const auto count = static_cast<std::int32_t>(topic.routes.partitions.size());
    if (count != topic.partition_count) [[unlikely]] {
      topic.partition_count = count;
      topic.queues.resize(std::max(topic.queues.size(), topic.routes.partitions.size()));
    }
    if (record.partition >= 0) return record.partition;
    if (config_.partitioner_class == Partitioner::round_robin ||
        (!record.key && !config_.has.sticky_partitioner)) {
      const std::vector<std::int32_t>& available = topic.routes.available;
      const auto turn = static_cast<std::int32_t>(topic.round_robin++ & 0x7fffffff);
      return available.empty() ? turn % count : available[turn % available.size()];
    }
    if (!record.key || config_.partitioner_ignore_keys) return Accumulator::sticky;
    return count == 1 ? 0 : partition_for_key(*record.key, count);
  }

  void block(Send& send) {
    const sim::Time deadline = process_.now() + config_.max_block;
    ++blocked_sends_;
    for (;;) {
      const Obstacle obstacle = attempt(send, process_.now(), process_.wall_clock());
      if (obstacle == Obstacle::none) break;
      const ErrorCode error = obstacle == Obstacle::metadata ? await_metadata(send.topic->routes, deadline)
                                                             : await_memory(deadline);
      if (error != ErrorCode::none) {
        refuse(send, error);
        break;
      }
    }
    --blocked_sends_;
    if (closed_) accumulator_.outcomes().notify();
  }

  ErrorCode await_metadata(TopicRoutes& routes, sim::Time deadline) {
    client_.track(routes);
    if (!routes.is_new) client_.request_refresh();
    if (!new_metadata_.wait_until(deadline)) return ErrorCode::request_timed_out;
    return is_retriable(routes.error) ? ErrorCode::none : routes.error;
  }

  ErrorCode await_memory(sim::Time deadline) {
    if (config_.batch_size > config_.buffer_memory) return ErrorCode::invalid_config;
    wake_sender();
    return accumulator_.space().wait_until(deadline) ? ErrorCode::none : ErrorCode::request_timed_out;
  }

  Obstacle refuse(const Send& send, ErrorCode error) {
    if (send.delivery != nullptr) **send.delivery = SendResult{SendOutcome::failed, error};
    process_.emit(SendRefused{1, error});
    return Obstacle::none;
  }

  // Appends the source's records that are due. One that would have to wait goes to send_from()'s fiber.
  void catch_up() {
    if (load_.source == nullptr || load_.blocked) return;
    const sim::Time now = process_.now();
    const bool on_time = now <= load_.on_time_until;
    const Timestamp clock_origin = process_.wall_clock() - sim::to_millis(now.time_since_epoch());
    for (sim::Time due = load_.source->due(0); due <= now; due = load_.source->due(0)) {
      const sim::Time at = on_time ? due : now;
      load_.last = {load_.last.topic, &load_.source->take()};
      if (attempt(load_.last, at, clock_origin + sim::to_millis(at.time_since_epoch())) != Obstacle::none)
          [[unlikely]] {
        load_.blocked = true;
        load_.on_time_until = sim::Time::min();
        source_needs_fiber_.notify();
        return;
      }
    }
  }

  // When the source's next record that does more than join an open batch is due.
  sim::Time plan_load() {
    if (load_.source == nullptr || load_.blocked) return sim::never;
    const Send& last = load_.last;
    std::int64_t quiet = 0;
    if (last.queue != nullptr) {
      const bool is_sticky = last.partition == Accumulator::sticky;
      const bool same_queue = is_sticky || last.record->partition >= 0 || last.topic->partition_count == 1;
      if (same_queue) quiet = accumulator_.quiet_appends(*last.queue, *last.record, is_sticky);
    }
    return load_.on_time_until = load_.source->due(quiet);
  }

  // Not at once, so that records sent in the same instant share batches, as they do on Java's two threads.
  void wake_sender() { sender_timer_.arm_no_later_than(process_.now()); }

  void run_sender() {
    if (stopped_) return;
    catch_up();
    const sim::Time sender_wake = sender_.run(flushes_ > 0 || accumulator_.space().has_waiters());
    const sim::Time wake = std::min(sender_wake, plan_load());
    if (wake < sim::never) sender_timer_.arm_no_later_than(wake);
  }

  sim::Process& process_;
  const ProducerConfig config_;
  const std::size_t largest_record_;
  ClusterClient client_;
  std::deque<TopicQueues> topics_;
  Accumulator accumulator_;
  Sender sender_;
  sim::Timer sender_timer_;
  sim::Signal new_metadata_;
  sim::Signal source_needs_fiber_;
  SteadyLoad load_;
  std::int32_t blocked_sends_ = 0;
  std::int32_t flushes_ = 0;
  bool closed_ = false;
  bool stopped_ = false;
};

Producer::Producer(sim::Process& process, sim::Network& network, const ProducerConfig& config,
                   const std::vector<sim::HostId>& bootstrap)
    : impl_(std::make_unique<Impl>(process, network, config, bootstrap)) {}

Producer::~Producer() = default;

Producer::Topic Producer::topic(std::string_view name) { return impl_->topic(name); }

void Producer::send(Topic topic, const ProducerRecord& record) { impl_->send(topic, record, nullptr); }

Delivery Producer::send_tracked(Topic topic, const ProducerRecord& record) {
  auto delivery = std::make_shared<std::optional<SendResult>>();
  impl_->send(topic, record, &delivery);
  return delivery;
}

SendResult Producer::wait(const Delivery& delivery) { return impl_->wait(delivery); }

void Producer::send_from(Topic topic, RecordSource& source) { impl_->send_from(topic, source); }

void Producer::stop_source() { impl_->stop_source(); }

std::int64_t Producer::unfinished() const { return impl_->unfinished(); }

std::int64_t Producer::unsealed() const { return impl_->unsealed(); }

void Producer::flush() { impl_->flush(); }

void Producer::close() { impl_->close(); }

}  // namespace ksim
