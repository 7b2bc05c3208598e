#include "broker/clients/cluster/cluster_client.hpp"

#include <algorithm>
#include <utility>

namespace ksim {

ClusterClient::ClusterClient(sim::Process& process, sim::Network& network, const ClientConfig& config,
                             const std::vector<sim::HostId>& bootstrap, Options options)
    : context_{process,          network, config, options.max_in_flight, *this, process.random("connections"),
               options.oversleep},
      options_(std::move(options)),
      metadata_(context_, bootstrap),
      refresh_timer_(process, [this] { refresh(); }),
      rebootstrap_timer_(process, [this] { give_up_on_brokers(); }) {
  plan_refresh();
}

sim::Duration ClusterClient::retry_backoff(std::int64_t earlier_failures) {
  if (!context_.config.has.growing_retry_backoff) return retry_pause();
  const Backoff backoff{context_.config.retry_backoff, context_.config.retry_backoff_max};
  return std::max(backoff.after(earlier_failures, context_.random), shortest_retry_loop);
}

BrokerConnection* ClusterClient::least_loaded() {
  const std::vector<BrokerConnection*>& brokers = metadata_.brokers();
  BrokerConnection* sendable = nullptr;
  BrokerConnection* preparing = nullptr;
  BrokerConnection* connectable = nullptr;
  const std::size_t first = context_.random.below(brokers.size());
  for (std::size_t step = 0; step < brokers.size(); ++step) {
    BrokerConnection* broker = brokers[(first + step) % brokers.size()];
    if (broker->can_send()) {
      if (sendable == nullptr || broker->in_flight() < sendable->in_flight()) sendable = broker;
    } else if (broker->can_connect()) {
      if (connectable == nullptr || broker->last_attempt() < connectable->last_attempt())
        connectable = broker;
    } else if (!broker->disconnected() && !broker->ready()) {
      preparing = broker;
    }
  }
  if (sendable != nullptr) return sendable;
  return preparing != nullptr ? preparing : connectable;
}

void ClusterClient::close() {
  closed_ = true;
  for (BrokerConnection& connection : metadata_.connections()) connection.close();
  rebootstrap_timer_.cancel();
  plan_refresh();
}

void ClusterClient::on_disconnect() {
  if (refresh_due()) refresh_failed();
  request_refresh();
}

// Metadata goes first, so that a busy client cannot starve it of room on the connections.
void ClusterClient::on_activity() {
  if (refresh_due()) [[unlikely]]
    refresh();
  options_.on_activity();
}

void ClusterClient::track(TopicRoutes& topic) {
  if (topic.tracked) return;
  topic.tracked = topic.is_new = true;
  responses_without_news_ = 0;
  backoff_until_ = {};
  plan_refresh();
}

void ClusterClient::want_refresh() {
  refresh_wanted_ = true;
  plan_refresh();
}

void ClusterClient::request_prompt_refresh() {
  if (std::exchange(responses_without_news_, 0) > 1) backoff_until_ = last_response_at_ + retry_backoff(0);
  want_refresh();
}

void ClusterClient::plan_refresh() {
  if (refreshing_ || closed_) {
    refresh_at_ = sim::never;
    refresh_timer_.cancel();
    return;
  }
  const bool wanted = refresh_wanted_ || metadata_.has_new_topics();
  refresh_at_ = wanted ? backoff_until_ : std::max(backoff_until_, expires_at_);
  refresh_timer_.arm_at(refresh_at_);
}

void ClusterClient::back_off() {
  const std::int64_t repeats = std::max(failed_refreshes_, responses_without_news_);
  backoff_until_ = now() + retry_backoff(repeats - 1);
  plan_refresh();
}

void ClusterClient::refresh() {
  if (may_rebootstrap() && !rebootstrap_timer_.pending()) restart_rebootstrap_timer();
  BrokerConnection* broker = least_loaded();
  if (broker == nullptr && may_rebootstrap() &&
      std::ranges::none_of(metadata_.brokers(), &BrokerConnection::ready)) {
    rebootstrap();
    broker = least_loaded();
  }
  if (broker == nullptr) {
    await_any_broker();
    return;
  }
  if (!broker->prepare()) return;

  if (now() >= expires_at_) responses_without_news_ = 0;
  only_new_topics_ = !refresh_wanted_ && now() < expires_at_;
  auto request = make_packet(metadata_.request(only_new_topics_));
  request->body.allow_auto_topic_creation = options_.allow_auto_topic_creation;
  refreshing_ = true;
  plan_refresh();
  broker->send(std::move(request), *this);
}

void ClusterClient::await_any_broker() {
  sim::Time earliest = sim::never;
  for (const BrokerConnection* broker : metadata_.brokers())
    earliest = std::min(earliest, broker->retry_time());
  if (earliest < sim::never) refresh_timer_.arm_at(earliest);
}

void ClusterClient::refresh_failed() {
  ++failed_refreshes_;
  responses_without_news_ = 0;
  back_off();
}

void ClusterClient::on_reply(BrokerConnection& /*from*/, Reply reply) {
  refreshing_ = false;
  const auto response = packet_cast<MetadataResponse>(std::move(reply.message));
  // A broker that is still starting knows no brokers.
  if (response == nullptr || response->body.brokers.empty()) {
    refresh_failed();
    return;
  }
  rebootstrap_timer_.cancel();
  const MetadataCache::Verdict verdict = metadata_.apply(response->body);
  if (!only_new_topics_) {
    refresh_wanted_ = false;
    expires_at_ = now() + context_.config.metadata_max_age;
  }
  refresh_wanted_ |= verdict.incomplete;
  last_response_at_ = now();
  failed_refreshes_ = 0;
  responses_without_news_ = verdict.progress ? 0 : responses_without_news_ + 1;
  back_off();
  options_.on_metadata();
}

bool ClusterClient::may_rebootstrap() const {
  return context_.config.has.rebootstrap &&
         context_.config.metadata_recovery_strategy == MetadataRecovery::rebootstrap;
}

void ClusterClient::rebootstrap() {
  metadata_.rebootstrap();
  refresh_wanted_ = true;
  restart_rebootstrap_timer();
}

void ClusterClient::restart_rebootstrap_timer() {
  if (!context_.config.has.rebootstrap_trigger) return;
  rebootstrap_timer_.arm_after(
      std::max(context_.config.metadata_recovery_rebootstrap_trigger, shortest_retry_loop));
}

void ClusterClient::give_up_on_brokers() {
  const std::vector<BrokerConnection*> brokers = metadata_.brokers();
  for (BrokerConnection* broker : brokers) broker->disconnect();
  rebootstrap();
  plan_refresh();
  on_activity();
}

}  // namespace ksim
