// Which release has which behaviour. To add a switch, add a field to Switches and a row here.

#include "broker/releases/switch_table.hpp"

#include <array>

namespace ksim {

std::span<const SwitchRow> switch_table() {
  using enum CoordinatorMode;
  using S = Switches;
  // clang-format off
  static constexpr auto table = std::to_array<SwitchRow>({
      // The ISR and the HW
      {.field = &S::isr_by_time, .name = "isr-by-time",
       .source = "KIP-16", .since = "0.9.0.0",
       .summary = "Followers leave the ISR for lagging in time, never for lagging in records"},
      {.field = &S::isr_needs_epoch_start, .name = "isr-needs-epoch-start",
       .source = "KAFKA-7128", .since = "2.0.1", .safety = true,
       .summary = "A follower joins the ISR only once it reaches the start of the leader's epoch"},
      {.field = &S::alter_partition, .name = "alter-partition",
       .source = "KIP-497", .since = "2.7.0", .protocol = "2.7.0", .only = zookeeper,
       .summary = "Leaders ask the controller to change the ISR, and do not write to ZooKeeper"},
      {.field = &S::fenced_brokers_leave_isr, .name = "fenced-brokers-leave-isr",
       .source = "KIP-841", .since = "3.3.0", .only = kraft,
       .summary = "A broker that is fenced or shutting down cannot join the ISR"},
      {.field = &S::isr_broker_epochs, .name = "isr-broker-epochs",
       .source = "KIP-903", .since = "3.5.0", .protocol = "3.5.0", .only = kraft, .safety = true,
       .summary = "A replica cannot join the ISR on the strength of fetches from before its restart"},
      {.field = &S::strict_min_isr, .name = "strict-min-isr",
       .source = "KIP-966", .since = "3.7.0",
       .summary = "The HW stands still while the ISR is below min.insync.replicas"},
      {.field = &S::monotonic_list_offsets, .name = "monotonic-list-offsets",
       .source = "KIP-207", .since = "2.2.0", .safety = true,
       .summary = "A new leader gives no latest offset until its HW reaches the start of its epoch"},

      // Fetching and truncation
      {.field = &S::leader_epochs, .name = "leader-epochs",
       .source = "KIP-101", .since = "0.11.0.0", .protocol = "0.11.0.0", .safety = true,
       .summary = "Followers truncate to where the leader says their epoch ended, not to their HW"},
      {.field = &S::epoch_in_truncation_reply, .name = "epoch-in-truncation-reply",
       .source = "KIP-279", .since = "2.0.0", .protocol = "2.0.0", .safety = true,
       .needs = &S::leader_epochs,
       .summary = "The leader's answer names its epoch, so a follower can go back further"},
      {.field = &S::fetch_fencing, .name = "fetch-fencing",
       .source = "KIP-320", .since = "2.1.0", .protocol = "2.1.0", .safety = true,
       .summary = "A fetch carries the leader epoch, and is refused unless that is the leader's"},
      {.field = &S::diverging_epoch, .name = "diverging-epoch",
       .source = "KIP-595", .since = "2.8.0", .protocol = "2.7.0",
       .needs = &S::epoch_in_truncation_reply,
       .summary = "Followers learn where to truncate from the response to a fetch"},

      // Elections
      {.field = &S::eligible_leader_replicas, .name = "eligible-leader-replicas",
       .source = "KIP-966", .since = "4.1.0", .protocol = "4.1.0", .only = kraft, .safety = true,
       .needs = &S::strict_min_isr,
       .summary = "Replicas that left an ISR below its minimum stay electable (opt-in on 4.0)"},

      // The KRaft quorum
      {.field = &S::check_quorum, .name = "check-quorum",
       .source = "KAFKA-15489", .since = "3.7.0", .only = kraft,
       .summary = "A quorum leader resigns if a majority stops fetching from it"},
      {.field = &S::pre_vote, .name = "pre-vote",
       .source = "KIP-996", .since = "4.0.0", .only = kraft,
       .summary = "A voter asks whether it could win before it raises its epoch"},

      // ZooKeeper
      {.field = &S::broker_epochs, .name = "broker-epochs",
       .source = "KIP-380", .since = "2.2.0", .protocol = "2.2.0", .only = zookeeper, .safety = true,
       .summary = "Control requests meant for a broker's earlier life are refused"},
      {.field = &S::controller_fencing, .name = "controller-fencing",
       .source = "KAFKA-6082", .since = "2.1.0", .only = zookeeper, .safety = true,
       .summary = "A controller's writes to ZooKeeper fail once another has been elected"},

      // Clients
      {.field = &S::consumer_validates_position, .name = "consumer-validates-position",
       .source = "KIP-320", .since = "2.3.0", .safety = true,
       .summary = "A consumer checks its position by epoch after the leader changes"},
  });
  // clang-format on
  return table;
}

}  // namespace ksim
