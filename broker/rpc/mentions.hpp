#pragma once

#include <string_view>

#include "broker/protocol/ids.hpp"
#include "sim/net/message.hpp"

namespace ksim {

/// Whether a request or response lists the partition. Some name a topic and some give its id, so this
/// takes both. An incremental fetch lists only the partitions that have changed.
bool mentions_partition(const sim::Message& message, std::string_view topic, PartitionId partition);

}  // namespace ksim
