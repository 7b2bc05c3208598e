#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "broker/clients/producer.hpp"
#include "scenarios/plan/plan.hpp"

namespace ksim::runner {

// A prefix and a decimal number, followed by dots. Counting up by one changes the text in place.
class NumberedText {
 public:
  NumberedText(std::string_view prefix, std::size_t padded_size);

  void set(std::int64_t number) {
    if (number == number_ + 1 && text_[end_ - 1] != '9') [[likely]] {
      ++text_[end_ - 1];
    } else {
      rewrite(number);
    }
    number_ = number;
  }

  std::string_view unpadded() const { return {text_.data(), end_}; }
  // Cut short if the number does not fit.
  std::string_view padded() const { return {text_.data(), padded_size_}; }

 private:
  void rewrite(std::int64_t number);

  std::string text_;
  std::size_t padded_size_;
  std::size_t digits_begin_;
  std::size_t end_;
  std::int64_t number_ = 0;
};

// Record n of a producer has the value "<producer>-<n>....", and the key "key-<n mod keys>" or none.
class GeneratedRecords {
 public:
  explicit GeneratedRecords(const plan::Producer& producer);
  GeneratedRecords(const GeneratedRecords&) = delete;
  GeneratedRecords& operator=(const GeneratedRecords&) = delete;

  // Valid until the next call.
  const ProducerRecord& record(std::int64_t number) {
    value_.set(number);
    if (keys_ > 0) {
      key_.set(number % keys_);
      record_.key = key_.unpadded();
    }
    return record_;
  }

 private:
  std::int64_t keys_;
  NumberedText key_;
  NumberedText value_;
  ProducerRecord record_;
};

// Evenly spaced records, the first one interval after `start`, so that 100/s for 10 s is 1,000 records.
class SteadyLoad final : public RecordSource {
 public:
  // `next_number` is shared with whatever else the producer sends.
  SteadyLoad(const plan::Producer& producer, sim::Time start, std::int64_t& next_number);

  sim::Time due(std::int64_t ahead) const override;
  const ProducerRecord& take() override;

 private:
  GeneratedRecords records_;
  std::int64_t& next_number_;
  sim::Time start_;
  plan::Rate rate_;  // in lowest terms
  std::int64_t taken_ = 0;
};

}  // namespace ksim::runner
