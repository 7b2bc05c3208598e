#include "scenarios/checks/history/history.hpp"

#include <fmt/format.h>

#include "sim/kernel/host.hpp"

namespace ksim::checks {

RecordSet Partition::absent_from_head(const RecordSet& records) {
  const Replica* leader = replica(head);
  return leader == nullptr ? records : records - leader->log;
}

const Term* Partition::unclean_election_after(LeaderEpoch epoch) const {
  const Term* earliest = nullptr;
  for (auto term = terms.rbegin(); term != terms.rend() && term->epoch > epoch; ++term) {
    if (term->unclean()) earliest = &*term;
  }
  return earliest;
}

const std::string& History::name_of(sim::HostId host) const { return simulation.host(host).name(); }

std::string History::describe(const DiskFault& fault) const {
  const std::string at = findings.time_text(fault.at);
  switch (fault.kind) {
    case DiskFault::Kind::power_loss: return fmt::format("a power loss at {}", at);
    case DiskFault::Kind::wipe: return fmt::format("the wiping of its disk at {}", at);
    case DiskFault::Kind::damage: break;
  }
  return fmt::format("damage to its disk at {}", at);
}

std::string History::describe(const Term& term) const {
  std::string_view how = "was elected";
  if (term.election == Election::unclean) how = "won an unclean election";
  if (term.election == Election::last_known_leader) how = "was elected as the last known leader";
  return fmt::format("broker {} {} at {} (epoch {})", term.leader.value, how,
                     findings.time_text(term.elected_at), term.epoch.value);
}

std::optional<Run> History::search_stints(const Partition& partition, BatchView batch, Cursor& cursor) const {
  for (std::size_t left = partition.stints.size(); left > 0; --left) {
    const auto id = partition.stints[left - 1];
    if (!stints[id].wrote(batch, cursor.batch)) continue;
    cursor.stint = id;
    return Run{id, batch.base_offset(), batch.next_offset()};
  }
  for (const auto& [crc, run] : partition.parts) {
    if (crc == batch.stored_crc() && run.begin == batch.base_offset() &&
        stints[run.stint].epoch() == batch.leader_epoch()) {
      return run;
    }
  }
  return std::nullopt;
}

}  // namespace ksim::checks
