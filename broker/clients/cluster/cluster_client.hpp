#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "broker/clients/cluster/backoff.hpp"
#include "broker/clients/cluster/broker_connection.hpp"
#include "broker/clients/cluster/metadata_cache.hpp"

namespace ksim {

/// What the three clients share: connections to the brokers, and metadata that is kept fresh over them.
/// It runs on callbacks and timers, and never blocks.
class ClusterClient final : private ConnectionObserver, private ReplyHandler {
 public:
  struct Options {
    std::size_t max_in_flight = 1;
    bool allow_auto_topic_creation = true;
    /// See ConnectionContext.
    sim::Duration oversleep{};
    /// After each metadata response.
    std::function<void()> on_metadata;
    /// After anything that may let the client send: replies, new metadata, a connection's change of state.
    std::function<void()> on_activity;
  };

  ClusterClient(sim::Process& process, sim::Network& network, const ClientConfig& config,
                const std::vector<sim::HostId>& bootstrap, Options options);

  sim::Process& process() const { return context_.process; }
  sim::Time now() const { return context_.process.now(); }
  const Switches& has() const { return context_.config.has; }
  MetadataCache& metadata() { return metadata_; }

  /// By retry.backoff.ms and its maximum.
  sim::Duration retry_backoff(std::int64_t earlier_failures);
  /// retry.backoff.ms alone, for the loops that Java does not slow down.
  sim::Duration retry_pause() const { return std::max(context_.config.retry_backoff, shortest_retry_loop); }

  /// Includes the topic in metadata requests. A new one is asked for at once.
  void track(TopicRoutes& topic);
  /// Asks for metadata as soon as the backoff allows.
  void request_refresh() {
    if (!refresh_wanted_) want_refresh();
  }
  /// The same, without the growing backoff that follows responses with no news.
  void request_prompt_refresh();

  /// Prefers a ready connection with the fewest requests, then one being made, then the broker tried longest
  /// ago. Null if all are full or backing off.
  BrokerConnection* least_loaded();

  /// Closes every connection, for good. Unanswered requests are forgotten.
  void close();

 private:
  void on_disconnect() override;
  void on_activity() override;
  void on_reply(BrokerConnection& from, Reply reply) override;

  bool refresh_due() const { return now() >= refresh_at_; }
  void want_refresh();
  void plan_refresh();
  void back_off();
  void refresh();
  void refresh_failed();
  void await_any_broker();
  bool may_rebootstrap() const;
  void rebootstrap();
  void restart_rebootstrap_timer();
  void give_up_on_brokers();

  ConnectionContext context_;
  Options options_;
  MetadataCache metadata_;
  sim::Timer refresh_timer_;
  /// Runs from the start of an attempt to get metadata until one succeeds.
  sim::Timer rebootstrap_timer_;
  /// Never while a request is in flight.
  sim::Time refresh_at_ = sim::never;
  sim::Time backoff_until_;
  sim::Time last_response_at_;
  sim::Time expires_at_;
  std::int64_t failed_refreshes_ = 0;
  std::int64_t responses_without_news_ = 0;
  bool refresh_wanted_ = true;
  bool refreshing_ = false;
  bool only_new_topics_ = false;
  bool closed_ = false;
};

}  // namespace ksim
