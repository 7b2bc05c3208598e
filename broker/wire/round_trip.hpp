#pragma once

namespace ksim {

// What the peer would see if the message crossed a real connection in its newest version. Defined for every
// type in broker/protocol/messages/all.hpp.
template <class M>
M round_trip(const M& message);

}  // namespace ksim
