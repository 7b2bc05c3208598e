#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

Copy& copy_at(Send& send, StintId stint, Offset offset) {
  return *std::ranges::find_if(
      send.copies, [&](const Copy& copy) { return copy.stint == stint && copy.offset == offset; });
}

struct EarlierCopies {
  std::int32_t count = 0;
  const Copy* first = nullptr;
};

EarlierCopies earlier_copies(const Send& send, const RecordSet& log, Offset offset) {
  EarlierCopies earlier;
  for (const Copy& copy : send.copies) {
    if (copy.offset >= offset || log.overlap(send.run_of(copy)) == 0) continue;
    if (earlier.count++ == 0) earlier.first = &copy;
  }
  return earlier;
}

// `other_epoch` is that of the batch which should have made the leader refuse this one.
Verdict judge(const History& history, const Partition& partition, const Send& send, const Copy& copy,
              ProducerEpoch other_epoch, const std::string& what) {
  const auto verdict = [&](FindingClass kind, std::string_view why) {
    return Verdict{kind, copy.at, fmt::format("{} {}, {}", history.name_of(send.producer), what, why)};
  };
  if (!send.idempotent) return verdict(FindingClass::permitted, "and is not idempotent");
  if (copy.outlived_producer_state) {
    return verdict(FindingClass::permitted,
                   "so late that the leader may have let its sequence numbers expire");
  }
  if (copy.producer_epoch == other_epoch)
    return verdict(FindingClass::violation, "and idempotence did not stop it");
  const bool bereaved =
      std::ranges::any_of(partition.bereaved, [&](const Bereavement& loss) { return loss.concerns(send); });
  return bereaved
             ? verdict(FindingClass::permitted,
                       "under a new producer epoch that a permitted loss forced on it")
             : verdict(FindingClass::violation,
                       fmt::format("under a new producer epoch, which defeats idempotence{}",
                                   send.last_retry_error == ErrorCode::out_of_order_sequence_number
                                       ? "; the leader no longer remembered the batch, as after a restart"
                                       : ""));
}

std::string after(ErrorCode error) {
  return error == ErrorCode::none ? "" : fmt::format(" after {}", error_name(error));
}

void report_duplicate(History& history, Partition& partition, const Send& send, Copy& copy,
                      const Copy& first) {
  // Nobody promises to remember a producer whose records are gone.
  if (copy.reported || partition.deleted.contains(send.run_of(first))) return;
  copy.reported = true;
  const std::string what =
      fmt::format("sent the batch at offset {} again{}", first.offset.value, after(send.first_doubt));
  history.report(Check::duplicate, partition,
                 judge(history, partition, send, copy, first.producer_epoch, what), send.run_of(copy));
}

void report_reorder(History& history, Partition& partition, const Send& send, Copy& copy,
                    const ProducerProgress& overtaker) {
  if (copy.reported) return;
  copy.reported = true;
  const std::string what = fmt::format(
      "had a later batch stored first, at offset {}; it sent this one{}{}", overtaker.run.begin.value,
      send.last_retry_error == ErrorCode::none ? " earlier" : " again", after(send.last_retry_error));
  history.report(Check::reorder, partition, judge(history, partition, send, copy, overtaker.epoch, what),
                 send.run_of(copy));
}

// Null for a straggler from an earlier process, whose order against the present one's means nothing.
ProducerProgress* progress_of(DeliveryProgress& progress, const Send& send) {
  for (ProducerProgress& producer : progress.producers) {
    if (producer.host != send.producer) continue;
    if (producer.incarnation < send.incarnation) producer = {send.producer, send.incarnation};
    return producer.incarnation == send.incarnation ? &producer : nullptr;
  }
  return &progress.producers.emplace_back(ProducerProgress{send.producer, send.incarnation});
}

}  // namespace

Misdelivered check_delivery(History& history, Partition& partition, const RecordSet& log, Run run,
                            DeliveryProgress& progress) {
  Misdelivered found;
  for (const StoredBatch& batch : history.stints[run.stint].batches(run.begin, run.end, progress.batch)) {
    if (batch.send == no_send) continue;
    Send& send = history.sends[batch.send];
    Copy& copy = copy_at(send, run.stint, batch.offset);
    const EarlierCopies earlier = earlier_copies(send, log, batch.offset);
    if (earlier.count > 0 && earlier.count >= send.sent) [[unlikely]] {
      found.duplicated += log.overlap(send.run_of(*earlier.first));
      report_duplicate(history, partition, send, copy, *earlier.first);
      continue;
    }

    if (!partition.bereaved.empty()) [[unlikely]] {
      std::erase_if(partition.bereaved,
                    [&](const Bereavement& loss) { return loss.concerns(send) && send.sealed_at > loss.at; });
    }

    // Only a send's first copy has a place in the order, and identical sends have no order.
    ProducerProgress* producer = send.sent == 1 && send.deleted == 0 ? progress_of(progress, send) : nullptr;
    if (producer == nullptr) continue;
    if (send.order < producer->order && producer->run.begin < batch.offset && log.contains(producer->run))
        [[unlikely]] {
      found.reordered += send.records;
      report_reorder(history, partition, send, copy, *producer);
    } else {
      *producer = {send.producer, send.incarnation, send.order, send.run_of(copy), copy.producer_epoch};
    }
  }
  return found;
}

}  // namespace ksim::checks
