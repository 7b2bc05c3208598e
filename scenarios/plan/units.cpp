#include "scenarios/plan/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"

namespace ksim::plan {
namespace {

struct Unit {
  std::string_view name;
  int64_t size;
};

constexpr int64_t kilo = 1000;
constexpr int64_t mega = kilo * kilo;
constexpr int64_t giga = kilo * mega;

// Largest first. Of two names for one unit, the first is the one written.
constexpr auto time_units = std::to_array<Unit>({{"d", 86400 * giga},
                                                 {"h", 3600 * giga},
                                                 {"m", 60 * giga},
                                                 {"min", 60 * giga},
                                                 {"s", giga},
                                                 {"sec", giga},
                                                 {"ms", mega},
                                                 {"us", kilo},
                                                 {"\u00b5s", kilo},
                                                 {"ns", 1}});
constexpr auto byte_units = std::to_array<Unit>({{"TiB", int64_t{1} << 40},
                                                 {"TB", kilo* giga},
                                                 {"GiB", 1 << 30},
                                                 {"GB", giga},
                                                 {"MiB", 1 << 20},
                                                 {"MB", mega},
                                                 {"KiB", 1 << 10},
                                                 {"kB", kilo},
                                                 {"KB", kilo},
                                                 {"", 1},
                                                 {"B", 1}});
constexpr auto bit_units = std::to_array<Unit>({{"Tbit", kilo* giga},
                                                {"Gbit", giga},
                                                {"Gbps", giga},
                                                {"Mbit", mega},
                                                {"Mbps", mega},
                                                {"kbit", kilo},
                                                {"Kbit", kilo},
                                                {"kbps", kilo},
                                                {"bit", 1}});

constexpr std::string_view digits = "0123456789";
constexpr std::string_view number_letters = "0123456789.";

[[noreturn]] void refuse(std::string_view text, std::string_view wanted) {
  throw PlanError(fmt::format("{} is not {}", in_quotes(text), wanted));
}

// `number` times `unit`, if that is a whole number that fits.
std::optional<int64_t> scaled(std::string_view number, int64_t unit) {
  const size_t point = std::min(number.find('.'), number.size());
  const std::string_view fraction = number.substr(std::min(point + 1, number.size()));
  const std::string all = fmt::format("{}{}", number.substr(0, point), fraction);
  const auto numerator = parse_integer(all);
  if (!numerator || all.find_first_not_of(digits) != std::string::npos || fraction.size() > 15)
    return std::nullopt;
  int64_t denominator = 1;
  for (size_t place = 0; place < fraction.size(); ++place) denominator *= 10;
  const int64_t common = std::gcd(unit, denominator);
  denominator /= common;
  int64_t product = 0;
  if (*numerator % denominator != 0 ||
      __builtin_mul_overflow(*numerator / denominator, unit / common, &product)) {
    return std::nullopt;
  }
  return product;
}

// Takes one number and its unit off the front of `text`.
std::optional<int64_t> take_quantity(std::string_view& text, std::span<const Unit> units) {
  const size_t unit_start = std::min(text.find_first_not_of(number_letters), text.size());
  const size_t end = std::min(text.find_first_of(number_letters, unit_start), text.size());
  const auto unit = std::ranges::find(units, trimmed(text.substr(unit_start, end - unit_start)), &Unit::name);
  const std::string_view number = text.substr(0, unit_start);
  text.remove_prefix(end);
  return unit == units.end() ? std::nullopt : scaled(number, unit->size);
}

int64_t whole_quantity(std::string_view text, std::span<const Unit> units, std::string_view wanted) {
  std::string_view rest = text;
  const auto quantity = take_quantity(rest, units);
  if (!quantity || !rest.empty()) refuse(text, wanted);
  return *quantity;
}

std::string in_largest_unit(int64_t quantity, std::span<const Unit> units) {
  const auto unit = std::ranges::find_if(units, [&](const Unit& each) {
    return each.size == 1 || (quantity != 0 && quantity % each.size == 0);
  });
  return fmt::format("{}{}", quantity / unit->size, unit->name);
}

std::optional<Range> bounded_range(std::string_view text) {
  const auto count = [](std::string_view part) {
    const auto number = parse_integer(trimmed(part));
    return number && *number >= 0 ? number : std::nullopt;
  };
  if (text.starts_with('>') || text.starts_with('<')) {
    const int strict = text.substr(1).starts_with('=') ? 0 : 1;
    const auto bound = count(text.substr(2 - strict));
    if (!bound || *bound == Range::unbounded) return std::nullopt;
    return text[0] == '>' ? Range(*bound + strict, Range::unbounded) : Range(0, *bound - strict);
  }
  const size_t dots = text.find("..");
  if (dots == std::string_view::npos) return count(text);
  const auto min = dots == 0 ? 0 : count(text.substr(0, dots));
  const auto max = dots > 0 && dots + 2 == text.size() ? Range::unbounded : count(text.substr(dots + 2));
  if (!min || !max) return std::nullopt;
  return Range(*min, *max);
}

}  // namespace

sim::Duration parse_duration(std::string_view text) {
  if (text == "0") return {};
  sim::Duration total{};
  std::string_view rest = text;
  do {
    const auto part = take_quantity(rest, time_units);
    if (!part)
      refuse(text, "a duration such as 500ms, 10s or 2m30s (units: ns, us, ms, s, m, h, d; at most 365d)");
    if (sim::Duration(*part) > limits::duration - total) refuse(text, "within the limit of 365d");
    total += sim::Duration(*part);
  } while (!rest.empty());
  return total;
}

sim::Duration parse_signed_duration(std::string_view text) {
  if (text.starts_with('-')) return -parse_duration(text.substr(1));
  return parse_duration(text.substr(text.starts_with('+') ? 1 : 0));
}

DurationRange parse_duration_range(std::string_view text) {
  const size_t dots = text.find("..");
  const sim::Duration min = parse_duration(trimmed(text.substr(0, dots)));
  const sim::Duration max =
      dots == std::string_view::npos ? min : parse_duration(trimmed(text.substr(dots + 2)));
  if (max < min) refuse(text, "a range from the shorter time to the longer");
  return {min, max};
}

int64_t parse_bytes(std::string_view text) {
  return whole_quantity(text, byte_units, "a size such as 100, 4KiB or 1GB");
}

int64_t parse_bandwidth(std::string_view text) {
  if (text.ends_with("/s")) text.remove_suffix(2);
  const int64_t bits = whole_quantity(text, bit_units, "a bandwidth such as 500kbit, 100Mbit or 10Gbit");
  if (bits < kilo || bits > mega * giga) refuse(text, "between 1kbit and 1000Tbit");
  return bits;
}

Rate parse_rate(std::string_view text) {
  const size_t slash = text.find('/');
  const auto thousandths = scaled(trimmed(text.substr(0, slash)), kilo);
  const std::string_view period = slash == std::string_view::npos ? "" : trimmed(text.substr(slash + 1));
  if (!thousandths || *thousandths == 0 || period.empty())
    refuse(text, "a rate above zero, such as 100/s or 1/10s");
  const sim::Duration per =
      parse_duration(fmt::format("{}{}", period.find_first_of(digits) == 0 ? "" : "1", period));
  if (per < std::chrono::milliseconds(1) || per > std::chrono::hours(24))
    refuse(text, "a rate over a period of 1ms to 1d");
  const int64_t common = std::gcd(*thousandths, kilo);
  const Rate rate{*thousandths / common, per * (kilo / common)};
  if (rate.records > giga || rate.records * kilo / sim::to_millis(rate.per) > limits::records) {
    refuse(text, fmt::format("within the limit of {}/s", limits::records));
  }
  return rate;
}

Range parse_range(std::string_view text) {
  if (same_letters(text, "any")) return {};
  const auto range = bounded_range(text);
  if (!range) refuse(text, "a whole number from 0, a range (3..7, 1..), a quoted bound (\">=1\") or any");
  if (range->max < range->min) throw PlanError(fmt::format("no number is in {}", in_quotes(text)));
  return *range;
}

std::string format_duration(sim::Duration duration) {
  return duration.count() == 0 ? "0s" : in_largest_unit(duration.count(), time_units);
}

std::string format_duration_range(const DurationRange& range) {
  if (range.min == range.max) return format_duration(range.min);
  return fmt::format("{}..{}", format_duration(range.min), format_duration(range.max));
}

std::string format_bytes(int64_t bytes) { return in_largest_unit(bytes, byte_units); }

std::string format_bandwidth(int64_t bits_a_second) { return in_largest_unit(bits_a_second, bit_units); }

std::string format_rate(const Rate& rate) {
  return fmt::format("{}/{}", rate.records,
                     rate.per == std::chrono::seconds(1) ? "s" : format_duration(rate.per));
}

std::string to_string(const Range& range) {
  if (range == Range()) return "any";
  if (range.min == range.max) return std::to_string(range.min);
  return range.max == Range::unbounded ? fmt::format("{}..", range.min)
                                       : fmt::format("{}..{}", range.min, range.max);
}

}  // namespace ksim::plan
