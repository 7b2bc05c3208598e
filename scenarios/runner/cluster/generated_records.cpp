#include "scenarios/runner/cluster/generated_records.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace ksim::runner {
namespace {

constexpr std::size_t max_digits = 20;

plan::Rate in_lowest_terms(const plan::Rate& rate) {
  const std::int64_t common = std::gcd(rate.records, rate.per.count());
  return {rate.records / common, rate.per / common};
}

}  // namespace

NumberedText::NumberedText(std::string_view prefix, std::size_t padded_size)
    : text_(prefix), padded_size_(padded_size), digits_begin_(prefix.size()), end_(prefix.size()) {
  text_.resize(std::max(padded_size, prefix.size() + max_digits), '.');
  rewrite(0);
}

void NumberedText::rewrite(std::int64_t number) {
  char* const digits = text_.data() + digits_begin_;
  char* const old_end = text_.data() + end_;
  char* const new_end = std::to_chars(digits, digits + max_digits, number).ptr;
  if (new_end < old_end) std::fill(new_end, old_end, '.');
  end_ = static_cast<std::size_t>(new_end - text_.data());
}

GeneratedRecords::GeneratedRecords(const plan::Producer& producer)
    : keys_(producer.keys.value_or(0)),
      key_("key-", 0),
      value_(producer.name + "-", static_cast<std::size_t>(producer.size)) {
  record_.value = value_.padded();
}

SteadyLoad::SteadyLoad(const plan::Producer& producer, sim::Time start, std::int64_t& next_number)
    : records_(producer), next_number_(next_number), start_(start), rate_(in_lowest_terms(*producer.rate)) {}

sim::Time SteadyLoad::due(std::int64_t ahead) const {
  __int128_t elapsed = static_cast<__int128_t>(taken_ + ahead + 1) * rate_.per.count();
  if (rate_.records > 1) elapsed /= rate_.records;
  if (elapsed >= (sim::never - start_).count()) return sim::never;
  return start_ + sim::Duration(static_cast<std::int64_t>(elapsed));
}

const ProducerRecord& SteadyLoad::take() {
  ++taken_;
  return records_.record(next_number_++);
}

}  // namespace ksim::runner
