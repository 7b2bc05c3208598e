#pragma once

// A KRaft node's small files. Writing waits for fsync, and a malformed file is a sim::IoError.

#include "broker/controller/kraft/raft/quorum_state.hpp"
#include "sim/disk/file.hpp"
#include "sim/kernel/random.hpp"

namespace ksim {

/// The log directory's id, from meta.properties. Without that file it is first formatted, as an operator
/// would with kafka-storage, and so gets a new id.
Uuid load_directory_id(sim::Directory& root, BrokerId node, sim::Random random);

/// No leader and epoch 0 if there is no quorum-state file.
ElectionState read_quorum_state(const sim::Directory& directory);
void write_quorum_state(sim::Directory& directory, const ElectionState& state, const BrokerList& voters);

}  // namespace ksim
