#include <fmt/format.h>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {

void check_append_order(History& history, Partition& partition, const Replica& replica, BatchView batch,
                        bool as_leader) {
  // A follower copies its leader's gaps; a leader makes none.
  const Offset first = batch.base_offset();
  const bool in_place = as_leader ? first == replica.view.leo : first >= replica.view.leo;
  if (in_place && batch.last_offset() >= first) [[likely]]
    return;
  history.report(Check::offset_order, partition,
                 history.violation(fmt::format(
                     "broker {} appended offsets {} to {} to a log whose LEO was {}", replica.id(),
                     first.value, batch.last_offset().value, replica.view.leo.value)));
}

void report_stored_out_of_order(History& history, Partition& partition, const Replica& replica, Run run,
                                Offset previous_end) {
  std::string cause = fmt::format("broker {}'s segments hold offset {} after offset {}", replica.id(),
                                  run.begin.value, previous_end.value - 1);
  const DiskFault* damage = replica.damage();
  history.report(Check::offset_order, partition,
                 damage != nullptr ? history.permitted(cause + ", after " + history.describe(*damage))
                                   : history.violation(std::move(cause)),
                 run);
}

void check_hw(History& history, Partition& partition, const Replica& replica, Offset previous_hw) {
  const ReplicaView& log = replica.view;
  if (log.hw < log.log_start || log.hw > log.leo) [[unlikely]] {
    history.report(
        Check::hw_bound, partition,
        history.violation(fmt::format("broker {}'s HW is {}, but its log starts at {} and its LEO is {}",
                                      replica.id(), log.hw.value, log.log_start.value, log.leo.value)));
  }
  if (log.hw < previous_hw && log.active && log.leads()) [[unlikely]] {
    history.report(Check::hw_monotonic, partition,
                   history.violation(fmt::format(
                       "broker {} lowered its HW from {} to {} while leading epoch {}", replica.id(),
                       previous_hw.value, log.hw.value, log.applied.leader_epoch.value)));
  }
}

}  // namespace ksim::checks
