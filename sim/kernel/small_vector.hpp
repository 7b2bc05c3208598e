#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>

namespace ksim::sim {

template <class T, std::size_t InlineCapacity>
using SmallVector = boost::container::small_vector<T, InlineCapacity>;

}  // namespace ksim::sim
