#pragma once

#include <cstdint>
#include <string>

#include "broker/wire/field_types.hpp"

namespace ksim::wire {

// Fills the fields that a version has with values that follow from a seed.
class Sampler {
 public:
  // A sparse sample leaves some fields at their defaults; a full one sets them all.
  Sampler(ApiVersion version, std::uint64_t seed, bool sparse)
      : version_(version), state_(seed), sparse_(sparse) {}

  template <class T>
  void fill(T& value) {
    if constexpr (Described<T>) {
      Fields<T> fields{*this, value};
      T::describe(fields);
    } else if constexpr (Nullable<T>) {
      fill(value.emplace());
    } else if constexpr (Array<T>) {
      for (std::uint64_t size = sparse_ ? next() % 5 : 1; size > 0; --size) fill(value.emplace_back());
    } else if constexpr (std::same_as<T, bool>) {
      value = !value;
    } else if constexpr (Scalar<T>) {
      value = static_cast<T>(static_cast<IntegerOf<T>>(next()));
    } else if constexpr (std::same_as<T, Uuid>) {
      fill(value.high);
      fill(value.low);
    } else if constexpr (std::same_as<T, std::string>) {
      // Long enough, at times, for a two-byte length.
      value.resize(sparse_ ? next() % 200 : 3);
      for (char& letter : value) letter = static_cast<char>('a' + next() % 26);
    } else {
      std::string bytes;
      fill(bytes);
      if (!bytes.empty()) value.push_back(sim::Bytes::copy_of(bytes));
    }
  }

 private:
  template <class S>
  struct Fields {
    Sampler& sampler;
    S& object;

    template <class T>
    void operator()(const char*, T S::* member, Field field = {}) {
      if (!field.is_in(sampler.version_)) return;
      const bool cannot_be_null = Nullable<T> && sampler.version_ < field.first_nullable;
      if (!sampler.sparse_ || cannot_be_null || sampler.next() % 3 != 0) sampler.fill(object.*member);
    }
  };

  std::uint64_t next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ ^ (state_ >> 33);
  }

  ApiVersion version_;
  std::uint64_t state_;
  bool sparse_;
};

template <class M>
M full_sample(ApiVersion version) {
  M message;
  Sampler(version, 1, false).fill(message);
  return message;
}

template <class M>
M sparse_sample(ApiVersion version, std::uint64_t seed) {
  M message;
  Sampler(version, seed, true).fill(message);
  return message;
}

}  // namespace ksim::wire
