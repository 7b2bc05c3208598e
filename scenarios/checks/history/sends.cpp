#include "scenarios/checks/history/sends.hpp"

#include <isa-l/crc64.h>

#include <algorithm>
#include <string>

namespace ksim::checks {
namespace {

Acks acks_of(std::int16_t setting) {
  if (setting == 0) return Acks::zero;
  return setting == 1 ? Acks::one : Acks::all;
}

}  // namespace

std::uint64_t Fingerprints::of(BatchView batch) {
  const std::uint64_t crc_and_size = std::uint64_t{batch.size()} << 32 | batch.stored_crc();
  Recent& recent = recent_[batch.stored_crc() % recent_.size()];
  if (recent.crc_and_size != crc_and_size || recent.base_timestamp != batch.base_timestamp()) {
    const std::string_view records = batch.record_bytes();
    const std::uint64_t time = static_cast<std::uint64_t>(batch.base_timestamp()) * 0x9e3779b97f4a7c15;
    const auto* bytes = reinterpret_cast<const unsigned char*>(records.data());
    recent = {crc_and_size, batch.base_timestamp(), crc64_ecma_refl(0, bytes, records.size()) ^ time};
  }
  return recent.fingerprint;
}

void Sends::sealed(const sim::Stamp& stamp, const BatchSealed& event, std::uint32_t partition) {
  counts_.sent += event.records;
  Producer& producer = producer_on(stamp.host);
  // A trigger on this very event may have killed the producer before we heard of it.
  if (producer.exit > stamp.id) return;

  const std::uint64_t key = key_of(BatchView(as_chars(event.batch)), partition);
  const auto [entry, is_new] = matchable_.try_emplace(key, no_send);
  if (is_new) entry->second = allocate();
  Send& send = pool_[entry->second];
  if (is_new) {
    send.key = key;
    send.order = event.first_record;
    send.sealed_at = stamp.at;
    send.producer = stamp.host;
    send.incarnation = producer.incarnation;
    send.partition = partition;
    send.records = event.records;
    send.idempotent = true;
    send.matchable = true;
  }
  send.idempotent = send.idempotent && event.idempotent;
  ++send.sent;
  ++send.awaiting_outcome;
  ++send.on_the_way;
  producer.pending.emplace(event.serial, Pending{entry->second, acks_of(event.acks)});
  in_progress_ += event.records;
}

void Sends::retried(sim::HostId host, const BatchRetried& event) {
  Producer& producer = producer_on(host);
  const auto found = producer.pending.find(event.serial);
  if (found == producer.pending.end()) return;
  Send& send = pool_[found->second.send];
  ++send.on_the_way;
  send.last_retry_error = event.error;
  if (send.first_doubt == ErrorCode::none && leaves_doubt(event.error)) send.first_doubt = event.error;
}

void Sends::split(sim::HostId host, const BatchSplit& event) {
  const std::optional<Pending> pending = take_pending(host, event.serial);
  if (!pending) return;
  Send& send = pool_[pending->send];
  counts_.sent -= send.records;
  if (--send.sent == 0) send.on_the_way = 0;
  tidy(pending->send);
}

std::optional<Sends::Acknowledgement> Sends::finished(const sim::Stamp& stamp, const BatchFinished& event) {
  const std::optional<Pending> pending = take_pending(stamp.host, event.serial);
  if (!pending) return std::nullopt;
  Send& send = pool_[pending->send];
  send.finished_at = stamp.at;
  if (event.outcome == SendOutcome::acked) {
    counts_.acked += event.records;
    ++send.acked;
    if (pending->acks == Acks::zero) ++send.acked_blindly;
  } else {
    count_error(event.error, event.records);
  }
  if (event.outcome == SendOutcome::failed) {
    counts_.failed += event.records;
    if (send.sent == 1) send.on_the_way = 0;
  }
  if (!tidy(pending->send) || event.outcome != SendOutcome::acked) return std::nullopt;
  return Acknowledgement{pending->send, pending->acks};
}

void Sends::refused(const SendRefused& event) {
  counts_.sent += event.records;
  counts_.failed += event.records;
  count_error(event.error, event.records);
}

void Sends::process_exited(const sim::Stamp& stamp) {
  Producer& producer = producer_on(stamp.host);
  std::vector<std::int64_t> serials;
  serials.reserve(producer.pending.size());
  for (const auto& [serial, pending] : producer.pending) serials.push_back(serial);
  std::ranges::sort(serials);
  for (const std::int64_t serial : serials) tidy(take_pending(stamp.host, serial)->send);
  producer.exit = stamp.id;
  ++producer.incarnation;
}

SendId Sends::arrived(BatchView batch, std::uint32_t partition) {
  const auto found = matchable_.find(key_of(batch, partition));
  if (found == matchable_.end()) return no_send;
  Send& send = pool_[found->second];
  const SendId id = found->second;
  if (--send.on_the_way <= 0 && send.awaiting_outcome == 0) {
    send.matchable = false;
    matchable_.erase(found);
  }
  return id;
}

void Sends::forget_deleted_copy(SendId id, StintId stint, Offset offset) {
  Send& send = pool_[id];
  send.copies.erase(std::ranges::find_if(
      send.copies, [&](const Copy& copy) { return copy.stint == stint && copy.offset == offset; }));
  ++send.deleted;
  tidy(id);
}

Ledger Sends::outcomes() const {
  Ledger ledger = counts_;
  ledger.unknown = ledger.sent - ledger.acked - ledger.failed;
  return ledger;
}

Sends::Producer& Sends::producer_on(sim::HostId host) {
  if (host.value >= producers_.size()) producers_.resize(std::size_t{host.value} + 1);
  return producers_[host.value];
}

std::uint64_t Sends::key_of(BatchView batch, std::uint32_t partition) {
  return fingerprints_.of(batch) + partition;
}

SendId Sends::allocate() {
  if (free_.empty()) {
    pool_.emplace_back();
    return static_cast<SendId>(pool_.size() - 1);
  }
  const SendId id = free_.back();
  free_.pop_back();
  // Retention frees them long before they are used again, by when they have left the cache.
  if (!free_.empty()) {
    const auto* next = reinterpret_cast<const char*>(&pool_[free_.back()]);
    for (std::size_t at = 0; at < sizeof(Send); at += 64) __builtin_prefetch(next + at, 1);
  }
  return id;
}

std::optional<Sends::Pending> Sends::take_pending(sim::HostId host, std::int64_t serial) {
  Producer& producer = producer_on(host);
  const auto found = producer.pending.find(serial);
  if (found == producer.pending.end()) return std::nullopt;
  const Pending pending = found->second;
  producer.pending.erase(found);
  Send& send = pool_[pending.send];
  --send.awaiting_outcome;
  in_progress_ -= send.records;
  return pending;
}

bool Sends::tidy(SendId id) {
  Send& send = pool_[id];
  if (send.awaiting_outcome > 0) return true;
  const bool nothing_to_come = send.on_the_way <= 0 || send.deleted >= send.sent;
  if (nothing_to_come && send.matchable) {
    send.matchable = false;
    matchable_.erase(send.key);
  }
  if (!nothing_to_come || !send.copies.empty() || send.acked > send.deleted) return true;
  send = Send{};
  free_.push_back(id);
  return false;
}

void Sends::count_error(ErrorCode error, std::int32_t records) {
  counts_.errors[std::string(error_name(error))] += records;
}

}  // namespace ksim::checks
