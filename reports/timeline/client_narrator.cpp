#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "broker/events/client_events.hpp"
#include "reports/text/wording.hpp"
#include "reports/timeline/narrators.hpp"

namespace ksim {
namespace {

using sim::Stamp;

enum class Fate : std::uint8_t { acked, unconfirmed, failed, unknown, read };

// Some of a client's records that met the same fate.
struct Records {
  Fate fate = Fate::acked;
  ErrorCode error = ErrorCode::none;
  std::int64_t count = 0;
  BrokerId broker;        // Invalid if there are several.
  PartitionId partition;  // Likewise.
  Offset first;
  Offset end;

  void add(const Records& more) {
    count += more.count;
    if (broker != more.broker) broker = {};
    if (partition != more.partition) partition = {};
    first = std::min(first, more.first);
    end = std::max(end, more.end);
  }
};

std::string place_of(const Records& records, const RunNames& names) {
  if (records.partition.index < 0) return "";
  const std::string partition = names.partition(records.partition);
  if (!records.first.valid()) return " (" + partition + ")";
  return fmt::format(" ({}, {}{})", partition, records.end - records.first == records.count ? "" : "among ",
                     wording::offsets(records.first.value, records.end.value - 1));
}

std::string describe(const std::string& client, const Records& records, const RunNames& names) {
  const std::string count = wording::count(records.count, "record");
  switch (records.fate) {
    case Fate::acked: {
      const std::string who = records.broker.valid()
                                  ? fmt::format("broker {} acknowledges", records.broker.value)
                                  : "brokers acknowledge";
      return fmt::format("{} {} from {}{}", who, count, client, place_of(records, names));
    }
    case Fate::unconfirmed:
      return fmt::format("{} counts {} as acknowledged, without learning an offset", client, count);
    case Fate::failed:
      return fmt::format("{} fails to store {}: {}", client, count, error_name(records.error));
    case Fate::unknown:
      return fmt::format("{} gives up on {}, which may or may not be stored: {}", client, count,
                         error_name(records.error));
    case Fate::read: return fmt::format("{} reads {}{}", client, count, place_of(records, names));
  }
  return {};
}

// Adds up records batch by batch. This is on the run's hot path, so nothing is formatted until the end.
class Flows {
 public:
  explicit Flows(Story& story) : story_(story) {}

  void add(sim::HostId client, const Records& records) {
    if (client.value >= by_client_.size()) by_client_.resize(client.value + 1);
    std::vector<Flow>& flows = by_client_[client.value];
    const auto flow = std::ranges::find_if(flows, [&](const Flow& other) {
      return other.records->fate == records.fate && other.records->error == records.error;
    });
    if (flow == flows.end()) {
      flows.push_back(begin(client, records));
    } else if (story_.extend(*flow->item)) {
      flow->records->add(records);
    } else {
      *flow = begin(client, records);
    }
  }

 private:
  struct Flow {
    std::shared_ptr<Records> records;
    Story::ItemPtr item;
  };

  Flow begin(sim::HostId client, const Records& first) {
    const auto records = std::make_shared<Records>(first);
    const EntryKind kind = first.error == ErrorCode::none ? EntryKind::detail : EntryKind::trouble;
    return {records, story_.begin_flow(kind, [name = story_.node(client), records, &names = story_.names()] {
              return describe(name, *records, names);
            })};
  }

  Story& story_;
  std::vector<std::vector<Flow>> by_client_;
};

Fate fate_of(const BatchFinished& batch) {
  if (batch.outcome == SendOutcome::acked) return batch.base_offset.valid() ? Fate::acked : Fate::unconfirmed;
  return batch.outcome == SendOutcome::failed ? Fate::failed : Fate::unknown;
}

void narrate_flows(Story& story) {
  const auto flows = std::make_shared<Flows>(story);
  story.on<BatchFinished>([flows](const Stamp& stamp, const BatchFinished& batch) {
    flows->add(stamp.host, {fate_of(batch), batch.error, batch.records, batch.broker, batch.partition,
                            batch.base_offset, batch.base_offset + batch.records});
  });
  story.on<SendRefused>([flows](const Stamp& stamp, const SendRefused& send) {
    flows->add(stamp.host, {Fate::failed, send.error, send.records});
  });
  story.on<BatchConsumed>([flows](const Stamp& stamp, const BatchConsumed& batch) {
    flows->add(stamp.host, {Fate::read, ErrorCode::none, batch.to - batch.from, batch.broker, batch.partition,
                            batch.from, batch.to});
  });
}

void narrate_reset(Story& story, const Stamp& stamp, const PositionReset& reset) {
  const auto tell = [&](EntryKind kind, const auto& what) {
    story.tell_of_partition({"position", stamp.host.value, static_cast<std::int64_t>(reset.reason)},
                            reset.partition, kind, [&] {
                              return fmt::format("{}: {} {}", story.names().partition(reset.partition),
                                                 story.node(stamp.host), what());
                            });
  };
  if (reset.reason == PositionReason::initial) {
    if (reset.to.value > 0)
      tell(EntryKind::change, [&] { return fmt::format("starts reading at offset {}", reset.to.value); });
    return;
  }
  story.next_chapter();
  tell(EntryKind::trouble, [&] {
    return fmt::format("jumps from offset {} to {}, as {}", reset.from.value, reset.to.value,
                       reset.reason == PositionReason::out_of_range
                           ? "its position is outside the leader's log"
                           : "records that it read are gone");
  });
}

std::string_view explain(StuckReason reason) {
  switch (reason) {
    case StuckReason::no_offset: return "it has no position, and auto.offset.reset is none";
    case StuckReason::offset_out_of_range:
      return "its position is outside the log, and auto.offset.reset is none";
    case StuckReason::log_truncation: return "records that it read are gone, and auto.offset.reset is none";
    case StuckReason::corrupt_record: return "the next batch is corrupt";
  }
  return {};
}

}  // namespace

void narrate_clients(Story& story) {
  narrate_flows(story);
  story.on<BatchRetried>([&story](const Stamp& stamp, const BatchRetried& retry) {
    story.tell_recurring(
        {"retry", stamp.host.value, static_cast<std::int64_t>(retry.error)}, EntryKind::detail, [&] {
          return fmt::format("{} retries a batch for {} after {}", story.node(stamp.host),
                             story.names().partition(retry.partition), error_name(retry.error));
        });
  });
  story.on<ConsumerStuck>([&story](const Stamp& stamp, const ConsumerStuck& stuck) {
    story.tell_of_partition({"stuck", stamp.host.value, 0}, stuck.partition, EntryKind::trouble, [&] {
      return fmt::format("{}: {} cannot read on: {}", story.names().partition(stuck.partition),
                         story.node(stamp.host), explain(stuck.reason));
    });
  });
  story.on<PositionReset>(
      [&story](const Stamp& stamp, const PositionReset& reset) { narrate_reset(story, stamp, reset); });
}

}  // namespace ksim
