#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

// The election that cost an uncommitted record its place. Null if the writer's epoch is the last.
const Term* supplanting_term(const Partition& partition, LeaderEpoch written_in, Offset offset) {
  const Term* latest = nullptr;
  for (const Term& term : partition.terms) {
    if (term.epoch <= written_in) continue;
    if (term.start.valid() && term.start <= offset) return &term;
    latest = &term;
  }
  return latest;
}

class LostWrites {
 public:
  LostWrites(History& history, std::vector<Ending>& endings, Ledger& ledger)
      : history_(history), endings_(endings), ledger_(ledger) {}

  // Identical sends are a multiset: as many are lost as there were more acknowledgements than survivors.
  void account_for(const Send& send) {
    const Ending& ending = endings_[send.partition];
    const auto survives = [&](const Copy& copy) { return ending.kept.contains(send.run_of(copy)); };
    std::int64_t missing = send.acked - send.deleted - std::ranges::count_if(send.copies, survives);
    for (const Copy& copy : send.copies) {
      if (missing <= 0 || copy.acked == Acks::not_acked || survives(copy)) continue;
      lose_copy(send, copy, copy.acked);
      --missing;
    }
    for (const Copy& copy : send.copies) {
      if (missing <= 0 || send.acked_blindly == 0 || copy.acked != Acks::not_acked || survives(copy))
        continue;
      lose_copy(send, copy, Acks::zero);
      --missing;
    }
    if (missing > 0) lose_unstored(send, missing * send.records);
  }

  void report() {
    for (const auto& [key, loss] : losses_) {
      const auto& [number, kind, cause] = key;
      history_.findings.add(Check::lost_write, history_.partitions[number].view.name, {kind, loss.at, cause},
                            loss.records, loss.never_stored);
      for (const Run& run : loss.records) {
        endings_[number].lost.push_back(
            {{run.begin.value, run.end.value - 1}, history_.stints[run.stint].epoch().value, kind});
      }
      history_.partitions[number].written_off.remove(loss.records);
    }
    for (Partition& partition : history_.partitions) report_other_losses(partition);
  }

 private:
  struct Loss {
    sim::Time at = sim::never;
    RecordSet records;
    std::int64_t never_stored = 0;
  };

  Loss& loss_for(std::uint32_t partition, const Verdict& verdict, sim::Time not_before) {
    Loss& loss = losses_[{partition, verdict.kind, verdict.cause}];
    loss.at = std::min(loss.at, std::max(verdict.at, not_before));
    return loss;
  }

  void lose_copy(const Send& send, const Copy& copy, Acks acks) {
    const Ending& ending = endings_[send.partition];
    Partition& partition = history_.partitions[send.partition];
    const RecordSet absent = RecordSet(send.run_of(copy)) - ending.kept;
    const RecordSet lost = ending.has_leader ? absent - ending.out_of_reach : RecordSet();
    ledger_.lost += lost.size();
    ledger_.unavailable += absent.size() - lost.size();

    const auto note = [&](const RecordSet& records, const Verdict& verdict) {
      loss_for(send.partition, verdict, copy.at).records += records;
    };
    const RecordSet uncommitted = partition.written_off.explain(lost, note);
    if (!uncommitted.empty()) note(uncommitted, judge_uncommitted(partition, copy, uncommitted, acks));
  }

  Verdict judge_uncommitted(Partition& partition, const Copy& copy, const RecordSet& records,
                            Acks acks) const {
    const Stint& stint = history_.stints[copy.stint];
    const std::string stored =
        fmt::format("broker {} stored them as leader of epoch {}", stint.writer().value, stint.epoch().value);
    Verdict unexplained{FindingClass::violation, copy.at,
                        stored + ", and no election or disk fault explains their loss"};
    if (acks == Acks::all) return unexplained;

    const std::string opening =
        fmt::format("sent with acks={} and never committed: {}", acks == Acks::one ? 1 : 0, stored);
    for (const auto& [dropped, fault] : partition.replica(stint.writer())->dropped) {
      if ((dropped & records).empty()) continue;
      return {FindingClass::permitted, fault.at,
              fmt::format("{}, and lost them to {}", opening, history_.describe(fault))};
    }
    const Term* term = supplanting_term(partition, stint.epoch(), copy.offset);
    if (term == nullptr) return unexplained;
    return {FindingClass::permitted, term->elected_at,
            term->elected_at < copy.at
                ? fmt::format("{}, unaware that {}", opening, history_.describe(*term))
                : fmt::format("{}, but {} without them", opening, history_.describe(*term))};
  }

  void lose_unstored(const Send& send, std::int64_t records) {
    if (!endings_[send.partition].has_leader) {
      ledger_.unavailable += records;
      return;
    }
    ledger_.lost += records;
    const std::string& producer = history_.name_of(send.producer);
    const Verdict verdict =
        send.acked_blindly > 0
            ? Verdict{FindingClass::permitted, send.finished_at,
                      fmt::format("{} sent them with acks=0, and no leader ever stored them", producer)}
            : Verdict{FindingClass::violation, send.finished_at,
                      fmt::format("{} was told that they were stored, but no leader had stored them there",
                                  producer)};
    loss_for(send.partition, verdict, send.finished_at).never_stored += records;
  }

  // What was committed and lost, but is no lost write: never acknowledged, or stored again elsewhere.
  void report_other_losses(Partition& partition) {
    Ending& ending = endings_[partition.view.number];
    for (const auto& [records, verdict] : partition.written_off) {
      const RecordSet gone = partition.absent_from_head(records) - ending.kept;
      if (verdict.permitted() && !gone.empty())
        history_.report(Check::leader_completeness, partition, verdict, gone);
    }
    std::ranges::sort(ending.lost, {}, [](const LostRange& range) {
      return std::tuple(range.offsets.first, range.leader_epoch, range.offsets.last, range.kind);
    });
  }

  History& history_;
  std::vector<Ending>& endings_;
  Ledger& ledger_;
  std::map<std::tuple<std::uint32_t, FindingClass, std::string>, Loss> losses_;
};

}  // namespace

void note_acknowledgement(History& history, Sends::Acknowledgement ack, Offset offset) {
  Send& send = history.sends[ack.send];
  if (ack.acks == Acks::zero || send.partition == no_partition) return;
  Partition& partition = history.partitions[send.partition];

  // Rival leaders may each have stored it at this offset; the one that got furthest will have replied.
  const auto standing = [&](const Copy& copy) {
    const Run run = send.run_of(copy);
    return std::pair(partition.committed.contains(run), partition.written_off.all().contains(run));
  };
  Copy* acked = nullptr;
  for (Copy& copy : send.copies) {
    if (copy.offset == offset && (acked == nullptr || standing(copy) >= standing(*acked))) acked = &copy;
  }
  if (acked == nullptr) return;
  acked->acked = std::max(acked->acked, ack.acks);
  // The copy that was meant may have been deleted and forgotten, leaving only its rival.
  if (ack.acks == Acks::all && send.deleted == 0)
    commit_acknowledged(history, partition, send.run_of(*acked));
}

void check_lost_writes(History& history, std::vector<Ending>& endings, Ledger& ledger) {
  LostWrites lost_writes(history, endings, ledger);
  for (const Send& send : history.sends.all()) {
    if (send.acked > 0 && send.partition != no_partition) lost_writes.account_for(send);
  }
  lost_writes.report();
}

}  // namespace ksim::checks
