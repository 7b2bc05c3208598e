#include "scenarios/runner/steps/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "scenarios/plan/units.hpp"
#include "scenarios/runner/steps/targets.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

std::string_view file_words(plan::Damage::File file) {
  using File = plan::Damage::File;
  switch (file) {
    case File::log: return "log";
    case File::index: return "offset index";
    case File::time_index: return "time index";
    case File::producer_snapshot: return "producer snapshot";
    case File::leader_epoch_checkpoint: return "leader-epoch checkpoint";
    case File::high_watermark_checkpoint: return "high-watermark checkpoint";
    case File::recovery_point_checkpoint: return "recovery-point checkpoint";
    case File::log_start_checkpoint: return "log-start checkpoint";
    case File::clean_shutdown_marker: break;
  }
  return "clean-shutdown marker";
}

class Describer {
 public:
  Describer(const plan::Step& step, const Selector& selector) : step_(step), selector_(selector) {}

  // Waits, conditions and structure read best as they are written.
  template <class Action>
  std::string operator()(const Action& /*action*/) const {
    return to_string(step_);
  }

  std::string operator()(const plan::Produce& produce) const {
    const auto& producer = selector_.client<ProducerNode>(produce.by);
    return fmt::format("{} sends {} to {}{}{}", producer.label(), counted(produce.records(), "record"),
                       producer.topic_of(produce),
                       produce.partition ? fmt::format("-{}", *produce.partition) : "",
                       produce.burst ? " at once" : "");
  }

  std::string operator()(const plan::Start& step) const { return "start " + who(step.node, unless_down); }
  std::string operator()(const plan::Stop& step) const { return "stop " + who(step.node, unless_running); }
  std::string operator()(const plan::Kill& step) const { return "kill " + who(step.node, unless_up); }
  std::string operator()(const plan::Pause& step) const { return "pause " + who(step.node, unless_running); }
  std::string operator()(const plan::Resume& step) const { return "resume " + who(step.node, unless_paused); }
  std::string operator()(const plan::Wipe& step) const { return "wipe " + who(step.node); }
  std::string operator()(const plan::Destroy& step) const { return "destroy " + who(step.node); }
  std::string operator()(const plan::Flush& step) const {
    return "flush the page cache of " + who(step.node);
  }
  std::string operator()(const plan::Isolate& step) const { return "isolate " + who(step.node); }

  std::string operator()(const plan::PowerLoss& loss) const {
    using Keep = plan::PowerLoss::Keep;
    const std::string_view kept = loss.keep == Keep::none  ? "; nothing unsynced survives"
                                  : loss.keep == Keep::all ? "; everything unsynced survives"
                                                           : "";
    return fmt::format("cut the power to {}{}", who(loss.node), kept);
  }

  std::string operator()(const plan::Skew& skew) const {
    return fmt::format("set the clock of {} {} {}", who(skew.node), spell(std::chrono::abs(skew.by)),
                       skew.by.count() < 0 ? "behind" : "ahead");
  }

  std::string operator()(const plan::Damage& damage) const {
    const std::string harm = damage.cut_bytes ? fmt::format("cut {} off", counted(*damage.cut_bytes, "byte"))
                             : damage.flip_byte ? "flip a bit in"
                                                : "remove";
    return fmt::format("{} the {}{} on {}", harm, file_words(damage.file),
                       damage.partition ? " of " + to_string(*damage.partition) : "", who(damage.node));
  }

  std::string operator()(const plan::Disk& disk) const {
    std::vector<std::string> changes;
    const auto flag = [&](const std::optional<bool>& value, std::string_view state) {
      if (value) changes.push_back(fmt::format("is {}{}", *value ? "" : "no longer ", state));
    };
    flag(disk.stalled, "stalled");
    flag(disk.full, "full");
    flag(disk.failing, "failing");
    if (disk.latency) changes.push_back(fmt::format("takes {} for an access", spell(*disk.latency)));
    if (disk.fsync) changes.push_back(fmt::format("takes {} for an fsync", spell(*disk.fsync)));
    if (disk.capacity) changes.push_back("has a capacity of " + plan::format_bytes(*disk.capacity));
    if (disk.writeback) {
      changes.push_back(*disk.writeback >= sim::forever ? "never writes back"
                                                        : "writes back after " + spell(*disk.writeback));
    }
    return fmt::format("the disk of {} {}", who(disk.node), listed(changes));
  }

  std::string operator()(const plan::Link& link) const {
    std::vector<std::string> changes;
    if (link.latency) changes.push_back("a latency of " + plan::format_duration_range(*link.latency));
    if (link.bandwidth) changes.push_back("a bandwidth of " + plan::format_bandwidth(*link.bandwidth));
    return fmt::format("give the link {} {}", ends(link.a, link.b, link.one_way), listed(changes));
  }

  std::string operator()(const plan::Cut& cut) const {
    if (cut.one_way) return "cut the network " + ends(cut.a, cut.b, true);
    return fmt::format("cut {} off from {}", who(cut.a), who(cut.b));
  }

  std::string operator()(const plan::Heal& heal) const {
    return heal.a.empty() && heal.b.empty() ? "heal the network" : "heal the network " + ends(heal.a, heal.b);
  }

  std::string operator()(const plan::Reset& reset) const {
    return "reset the connections " + ends(reset.a, reset.b);
  }

  std::string operator()(const plan::Hold& hold) const {
    return fmt::format("hold {}, as {}", messages(hold.match, hold.count), hold.name);
  }
  std::string operator()(const plan::Release& release) const { return "release " + release.name; }
  std::string operator()(const plan::Drop& drop) const { return "drop " + messages(drop.match, drop.count); }

  std::string operator()(const plan::Elect& elect) const {
    return fmt::format("ask for {} election in {}",
                       elect.type == plan::Elect::Type::unclean ? "an unclean" : "a preferred",
                       to_string(elect.partition));
  }
  std::string operator()(const plan::DeleteRecords& deletion) const {
    return fmt::format(
        "delete the records of {} before {}", to_string(deletion.partition),
        deletion.before < 0 ? "the high watermark" : fmt::format("offset {}", deletion.before));
  }
  std::string operator()(const plan::CreateTopic& step) const { return "create topic " + step.topic.name; }
  std::string operator()(const plan::DeleteTopic& step) const { return "delete topic " + step.name; }

  std::string operator()(const plan::Reassign& move) const {
    if (move.cancel) return "cancel the reassignment of " + to_string(move.partition);
    return fmt::format(
        "reassign {} to [{}]{}", to_string(move.partition), fmt::join(move.replicas, ", "),
        move.throttle ? fmt::format(", throttled to {}/s", plan::format_bytes(*move.throttle)) : "");
  }
  std::string operator()(const plan::AlterConfig& change) const {
    std::vector<std::string> changes;
    for (const auto& [name, value] : change.config) changes.push_back(fmt::format("set {}={}", name, value));
    for (const std::string& name : change.remove) changes.push_back("remove " + name);
    const std::string whose = !change.topic.empty()    ? "topic " + change.topic
                              : !change.broker.empty() ? who(change.broker)
                                                       : "the whole cluster";
    return fmt::format("{} for {}", listed(changes), whose);
  }
  std::string operator()(const plan::AddPartitions& addition) const {
    return fmt::format("extend topic {} to {} partitions", addition.topic, addition.partitions);
  }
  std::string operator()(const plan::RollingRestart& roll) const {
    constexpr std::array manners{"waiting for full ISRs", "waiting until each is ready",
                                 "waiting for nothing"};
    return fmt::format("restart {} in turn{}{}, {}", who(roll.node, unless_running),
                       roll.kafka.empty() ? "" : " with Kafka " + roll.kafka,
                       roll.config.empty()  ? ""
                       : roll.kafka.empty() ? " with new settings"
                                            : " and new settings",
                       manners.at(static_cast<std::size_t>(roll.await)));
  }

 private:
  std::string who(const plan::Nodes& selection) const {
    return selection.empty() ? "everyone" : labels(selector_.nodes(selection));
  }
  std::string who(const plan::Nodes& selection, Objection objection) const {
    return labels(targets(selector_, selection, objection));
  }

  std::string ends(const plan::Nodes& a, const plan::Nodes& b, bool one_way = false) const {
    return one_way ? fmt::format("from {} to {}", who(a), who(b))
                   : fmt::format("between {} and {}", who(a), who(b));
  }

  std::string messages(const plan::MessageMatcher& match, std::optional<std::int64_t> count) const {
    std::string noun = match.kind == plan::MessageMatcher::Kind::request ? "request" : "response";
    if (match.api) noun = fmt::format("{} {}", api_name(*match.api), noun);
    std::string text = !count ? "every " + noun : "the next " + (*count == 1 ? noun : counted(*count, noun));
    if (match.partition) text += " for " + to_string(*match.partition);
    if (!match.from.empty()) text += " from " + who(match.from);
    if (!match.to.empty()) text += " to " + who(match.to);
    if (match.skip > 0) text += fmt::format(" once {} have passed", match.skip);
    return text;
  }

  const plan::Step& step_;
  const Selector& selector_;
};

}  // namespace

std::string describe(const plan::Step& step, const Selector& selector) {
  return std::visit(Describer(step, selector), step.action);
}

std::string describe_firing(const plan::When& when, const Node* where) {
  if (const auto* match = std::get_if<plan::EventMatcher>(&when.trigger)) {
    return fmt::format("{} reaches {}", where->label(), match->event);
  }
  return to_string(std::get<plan::Condition>(when.trigger)) + " is true";
}

}  // namespace ksim::runner
