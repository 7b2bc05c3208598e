#include "reports/text_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "reports/text/log_table.hpp"
#include "reports/text/page.hpp"
#include "reports/text/wording.hpp"

namespace ksim {
namespace {

using wording::count;
using wording::number;

constexpr size_t max_listed = 6;

// Writes the first few items, and counts the rest.
void write_some(Page& page, const auto& items, std::string_view noun, const auto& write) {
  size_t written = 0;
  for (const auto& item : items) {
    if (written++ == max_listed) break;
    write(item);
  }
  if (items.size() <= max_listed) return;
  const auto rest = static_cast<std::int64_t>(items.size() - max_listed);
  page.indented(
      {fmt::format("... and {}; --json has all", count(rest, fmt::format("more {}", noun))), Style::faint});
}

std::vector<std::string> flips_in_words(const std::map<std::string, bool>& switches) {
  std::vector<std::string> words;
  words.reserve(switches.size());
  for (const auto& [name, on] : switches) words.push_back(name + (on ? " on" : " off"));
  return words;
}

void write_software(Page& page, const Result& result) {
  if (!result.switches.empty())
    page.line({"Switches: "}, {fmt::format("{}", fmt::join(flips_in_words(result.switches), ", "))});
  write_some(page, result.own_software, "node", [&](const OwnSoftware& own) {
    std::vector<std::string> words = flips_in_words(own.switches);
    if (!own.kafka.empty()) words.insert(words.begin(), "Kafka " + own.kafka);
    page.line({own.node + " starts with "}, {fmt::format("{}", fmt::join(words, ", "))});
  });
}

void write_title(Page& page, const Result& result) {
  const std::string variant = result.variant.empty() ? "" : ", variant " + result.variant;
  page.line({}, {fmt::format("{}{} (Kafka {} with {}, seed {})", result.scenario, variant, result.kafka,
                             result.coordinator == "kraft" ? "KRaft" : "ZooKeeper", result.seed),
                 Style::strong});
  write_software(page, result);
  // `about` tells the scenario's story, which a variant usually changes.
  if (!result.about.empty())
    page.line({}, {(result.variant.empty() ? "" : "Without the variant: ") + result.about});
}

std::pair<char, Style> mark_of(EntryKind kind) {
  switch (kind) {
    case EntryKind::narration: return {'#', Style::narration};
    case EntryKind::step: return {'>', Style::strong};
    case EntryKind::trouble: return {'!', Style::warning};
    case EntryKind::gap: return {' ', Style::faint};
    case EntryKind::detail:
    case EntryKind::change: break;
  }
  return {' ', Style::plain};
}

void write_timeline(Page& page, const std::vector<TimelineEntry>& entries, bool may_grow) {
  if (entries.empty()) return;
  page.heading("Timeline");
  size_t time_width = 0;
  for (const TimelineEntry& entry : entries)
    time_width = std::max(time_width, wording::moment(entry.at).size());
  std::string last_time;
  for (const TimelineEntry& entry : entries) {
    std::string time = entry.kind == EntryKind::gap ? last_time : wording::moment(entry.at);
    const auto [mark, style] = mark_of(entry.kind);
    page.line({fmt::format("  {:>{}} {} ", time == last_time ? "" : time, time_width, mark), Style::faint},
              {entry.text, style});
    last_time = std::move(time);
  }
  if (may_grow && std::ranges::count(entries, EntryKind::gap, &TimelineEntry::kind) > 0) {
    page.line({std::string(time_width + 5, ' ')}, {"--full-timeline shows more", Style::faint});
  }
}

std::string describe_consumer(const std::string& name, const ConsumerResult& consumer) {
  std::string text = fmt::format("{} read {}", name, count(consumer.read, "record"));
  if (consumer.vanished > 0) text += fmt::format(", of which {} later vanished", number(consumer.vanished));
  if (consumer.reread > 0) text += fmt::format("; read {} again", number(consumer.reread));
  if (consumer.skipped > 0) text += fmt::format("; skipped {}", number(consumer.skipped));
  return text;
}

void write_ledger(Page& page, const Result& result) {
  const Ledger& ledger = result.ledger;
  page.heading("Ledger");
  page.indented(
      {fmt::format("{} sent: {} acknowledged, {} failed, {} of unknown outcome", count(ledger.sent, "record"),
                   number(ledger.acked), number(ledger.failed), number(ledger.unknown))});
  std::string harm = fmt::format("{} lost, {} duplicated, {} reordered", number(ledger.lost),
                                 number(ledger.duplicated), number(ledger.reordered));
  if (ledger.unavailable > 0)
    harm += fmt::format(", {} unavailable for want of a leader", number(ledger.unavailable));
  page.indented({harm, ledger.lost > 0 ? Style::bad : Style::plain});
  std::vector<std::string> errors;
  errors.reserve(ledger.errors.size());
  for (const auto& [name, records] : ledger.errors)
    errors.push_back(fmt::format("{} {}", number(records), name));
  if (!errors.empty()) page.line({"  errors: "}, {fmt::format("{}", fmt::join(errors, ", "))});
  write_some(page, result.consumers, "consumer", [&](const auto& consumer) {
    page.indented({describe_consumer(consumer.first, consumer.second)});
  });
}

bool is_violation(const Finding& finding) { return finding.kind == FindingClass::violation; }

void write_finding(Page& page, const Finding& finding) {
  std::string subject = finding.check;
  if (!finding.partition.empty()) subject += " in " + finding.partition;
  if (finding.offsets) subject += ", " + wording::offsets(finding.offsets->first, finding.offsets->last);
  if (finding.records > 0) subject += fmt::format(" ({})", count(finding.records, "record"));
  const Styled margin =
      is_violation(finding) ? Styled{"  VIOLATION  ", Style::bad} : Styled{"  permitted  ", Style::warning};
  page.line(margin, {fmt::format("{}, at {}: {}", subject, wording::moment(sim::from_millis(finding.at_ms)),
                                 finding.cause)});
}

// The first finding of each sort, then the second of each, and so on; violations lead each round.
std::vector<const Finding*> by_interest(const std::vector<Finding>& findings) {
  std::map<std::pair<std::string_view, FindingClass>, size_t> seen;
  std::map<std::tuple<size_t, bool, size_t>, const Finding*> ranked;
  for (const Finding& finding : findings) {
    const size_t round = seen[{finding.check, finding.kind}]++;
    ranked.emplace(std::tuple(round, !is_violation(finding), ranked.size()), &finding);
  }
  std::vector<const Finding*> ordered;
  ordered.reserve(ranked.size());
  for (const auto& [rank, finding] : ranked) ordered.push_back(finding);
  return ordered;
}

void write_findings(Page& page, const Result& result) {
  if (result.findings.empty()) return;
  page.heading("Findings");
  write_some(page, by_interest(result.findings), "finding",
             [&](const Finding* finding) { write_finding(page, *finding); });
}

// Explains the terms that the page has used so far.
void write_glossary(Page& page) {
  constexpr auto terms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"ISR", "the in-sync replicas"},
      {"ELR", "eligible leader replicas, outside the ISR but safe to elect"},
      {"HW", "the high watermark, below which records are committed"},
      {"LEO", "the offset at which a log ends"},
      {"epoch", "a leader's term"},
      {"fence", "to bar a broker from leading and from the ISR"},
      {"permitted", "Kafka makes no promise for these records"},
      {"VIOLATION", "a promise of Kafka's was broken"},
  });
  std::vector<std::string> used;
  for (const auto& [term, meaning] : terms) {
    if (page.text().find(term) != std::string::npos) {
      used.push_back(fmt::format("{}: {}.", term, meaning));
    }
  }
  if (used.empty()) return;
  page.blank_line();
  page.line({}, {fmt::format("{}", fmt::join(used, " ")), Style::faint});
}

// A pass is not the same as no harm done.
std::string describe_pass(const Result& result) {
  if (std::ranges::any_of(result.findings, is_violation)) {
    return "The scenario's expectations held, and they include a violation.";
  }
  if (result.ledger.lost > 0) {
    return fmt::format("The scenario's expectations held, and they allow the loss of {}.",
                       count(result.ledger.lost, "acknowledged record"));
  }
  if (result.ledger.unavailable > 0) {
    return fmt::format("The scenario's expectations held, but no leader serves {}.",
                       count(result.ledger.unavailable, "acknowledged record"));
  }
  if (std::ranges::find(result.findings, "convergence", &Finding::check) != result.findings.end()) {
    return "The scenario's expectations held, and no acknowledged record was lost, but the run did not "
           "settle.";
  }
  return "The scenario's expectations held, and no acknowledged record was lost.";
}

void write_verdict(Page& page, const Result& result) {
  page.blank_line();
  if (!result.ignored_settings.empty()) {
    page.line({"Ignored, as not modelled or not read by this release: ", Style::warning},
              {fmt::format("{}", fmt::join(result.ignored_settings, ", "))});
  }
  if (result.ok) {
    page.line({"PASS  ", Style::good}, {describe_pass(result)});
  } else {
    page.line({"FAIL  ", Style::bad}, {"The scenario's expectations did not hold:"});
    write_some(page, result.failures, "failure",
               [&](const std::string& text) { page.line({"      - "}, {text}); });
  }
  page.line(
      {"      "},
      {fmt::format("{} simulated, {}, hash {:016x}", wording::moment(sim::from_millis(result.virtual_ms)),
                   count(static_cast<std::int64_t>(result.messages), "message"), result.hash),
       Style::faint});
}

}  // namespace

std::string text_report(const Result& result, const Timeline& timeline, const TextOptions& options) {
  Page page(options.width, options.colour);
  write_title(page, result);
  write_timeline(page, timeline.entries(options.timeline_entries), options.timeline_entries != SIZE_MAX);
  write_log_tables(page, result);
  write_ledger(page, result);
  write_findings(page, result);
  write_glossary(page);
  write_verdict(page, result);
  return page.text();
}

std::string text_report(const TestCase& test, const TextOptions& options) {
  Page page(options.width, options.colour);
  const std::string seeds = count(static_cast<std::int64_t>(test.runs), "seed");
  if (test.ok()) {
    page.line({"PASS  ", Style::good}, {fmt::format("{} ({})", test.name(), seeds)});
    return page.text();
  }
  page.line({"FAIL  ", Style::bad},
            {fmt::format("{} ({} of {})", test.name(), number(static_cast<std::int64_t>(test.failed_runs)),
                         seeds)});
  for (const TestCase::Failure& failure : test.failures) {
    const std::string margin = fmt::format("      seed {}: ", failure.seed);
    write_some(page, failure.reasons, "failure",
               [&](const std::string& text) { page.line({margin}, {text}); });
  }
  // As a table, so that the command is not wrapped.
  if (!test.failures.empty() && !test.failures.front().replay.empty()) {
    page.table(6, {{{"replay: " + test.failures.front().replay, Style::faint}}});
  }
  return page.text();
}

std::string text_summary(std::span<const TestCase> tests, const TextOptions& options) {
  const std::int64_t passed = std::ranges::count_if(tests, &TestCase::ok);
  const std::int64_t failed = std::ssize(tests) - passed;
  Page page(options.width, options.colour);
  page.line({}, {fmt::format("{} passed, {} failed", number(passed), number(failed)),
                 failed > 0 ? Style::bad : Style::good});
  return page.text();
}

}  // namespace ksim
