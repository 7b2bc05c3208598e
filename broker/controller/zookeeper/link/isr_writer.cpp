#include "broker/controller/zookeeper/link/isr_writer.hpp"

#include <chrono>
#include <utility>

namespace ksim {
namespace {

// Changes are batched until none has come for a while, or the last batch is old.
constexpr sim::Duration notice_check_interval = std::chrono::milliseconds(2500);
constexpr sim::Duration notice_linger = std::chrono::seconds(5);
constexpr sim::Duration longest_notice_delay = std::chrono::minutes(1);

}  // namespace

void IsrWriter::start() {
  if (self_.config.has.isr_change_notifications) self_.process.spawn([this] { notify_controller(); });
}

bool IsrWriter::propose(IsrProposal proposal, ControllerEpoch controller_epoch) {
  const TopicImage* topic = self_.image.topic(proposal.partition.topic);
  if (topic == nullptr || !writing_.insert(proposal.partition).second) return false;
  znode::State state{self_.id,         proposal.leader_epoch,         {},
                     controller_epoch, ChangeReason::leader_proposal, self_.id};
  for (const IsrProposal::Member& member : proposal.isr) state.isr.push_back(member.broker_id);
  self_.process.spawn([this, name = topic->name, asked = std::move(proposal), state] {
    const IsrResult result = write(znode::state(name, asked.partition.index), state, asked.partition_epoch);
    writing_.erase(asked.partition);
    if (result.error == ErrorCode::none) {
      untold_.emplace(name, asked.partition.index);
      last_change_ = self_.process.now();
    }
    if (!stopped_) listener_.on_isr_result(asked, result);
  });
  return true;
}

IsrResult IsrWriter::write(const std::string& path, const znode::State& state, PartitionEpoch version) {
  const std::string data = wire::encode(state);
  const auto written_as = [&](std::int32_t current) {
    return IsrResult{ErrorCode::none, state.leader, state.leader_epoch, PartitionEpoch(current), state.isr};
  };
  try {
    const ZkOutcome outcome = self_.write(znode::set(path, data, version.value));
    if (outcome.code == ZkCode::ok) return written_as(outcome.version);
    if (!self_.config.has.recognises_own_isr_write) return {ErrorCode::invalid_update_version};
    const ZkAnswer stored = self_.read({ZkLook::data, path});
    return stored.data == data ? written_as(stored.version) : IsrResult{ErrorCode::invalid_update_version};
  } catch (const ZkSessionEnded&) {
    return {ErrorCode::invalid_update_version};
  }
}

void IsrWriter::notify_controller() {
  sim::Process& process = self_.process;
  for (sim::Time last_notice = process.now(); !stopped_; process.sleep(notice_check_interval)) {
    const bool due =
        process.now() > last_change_ + notice_linger || process.now() > last_notice + longest_notice_delay;
    if (untold_.empty() || !due) continue;
    znode::IsrChange notice;
    for (const auto& [topic, index] : std::exchange(untold_, {})) notice.partitions.push_back({topic, index});
    last_notice = process.now();
    self_.persist([&] {
      self_.write(znode::create(znode::child(znode::isr_changes, "isr_change_"), wire::encode(notice),
                                ZkOperation::Kind::create_sequential));
    });
  }
}

}  // namespace ksim
