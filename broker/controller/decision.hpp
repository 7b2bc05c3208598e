#pragma once

#include "broker/events/controller_events.hpp"
#include "broker/metadata/records.hpp"

namespace ksim {

/// Why the controller wrote some records.
struct ChangeCause {
  ChangeReason reason = ChangeReason::created;
  BrokerId broker;
};

/// What a rule has decided. Nothing has changed until the records are replayed.
struct Decision {
  ChangeCause cause;
  MetadataRecords records;
};

}  // namespace ksim
