#pragma once

// A topic that is marked under /admin/delete_topics vanishes for clients at once. Its znodes, and so its
// name, stay until every replica's broker has confirmed the deletion, however long one of them is down.

#include "broker/controller/zookeeper/controller/term.hpp"

namespace ksim {

void read_deletions(ControllerTerm& term);
/// Takes each deletion as far as it can go now.
void resume_deletions(ControllerTerm& term);

}  // namespace ksim
