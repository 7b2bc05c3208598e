#pragma once

#include <functional>
#include <string_view>

#include "broker/protocol/records/batch_view.hpp"
#include "sim/disk/disk.hpp"

namespace ksim::checks {

/// Visits every whole batch in a partition's segment files, in file order, whatever its checksum. A broken
/// frame hides the rest of its segment. It costs no virtual time, and leaves no trace.
void for_each_batch_on_disk(const sim::Disk& disk, std::string_view partition,
                            const std::function<void(BatchView)>& visit);

}  // namespace ksim::checks
