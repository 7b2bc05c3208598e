#include "sim/kernel/random.hpp"

#include <xxhash.h>

namespace ksim::sim {

Random::Random(std::uint64_t seed, std::string_view name)
    : state_(XXH3_64bits_withSeed(name.data(), name.size(), seed)) {}

}  // namespace ksim::sim
