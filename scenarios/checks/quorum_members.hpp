#pragma once

#include <functional>

#include "broker/events/log_events.hpp"
#include "reports/result.hpp"
#include "scenarios/checks/history/history.hpp"

// Follows the KRaft quorum's voters and every copy of the metadata log, and calls the rules about them.
namespace ksim::checks {

void add_voter(History& history, BrokerId id, sim::HostId host);
/// Subscribes to all but the log events below, which share a subscription with those of partitions.
/// `on_change` is called when the view of a voter has changed.
void follow_quorum(History& history, const std::function<void()>& on_change);

void follow_metadata_log(History& history, sim::HostId host, const LogOpened& event);
void follow_metadata_log(History& history, sim::HostId host, const BatchAppended& event);
void follow_metadata_log(History& history, sim::HostId host, const HighWatermarkMoved& event);
void follow_metadata_log(History& history, sim::HostId host, const LogTruncated& event);
void follow_metadata_log(History& /*history*/, sim::HostId /*host*/, const auto& /*event*/) {}

void report_quorum(const History& history, Result& result);

}  // namespace ksim::checks
