#pragma once

#include <cstdint>
#include <string_view>

#include "sim/net/message.hpp"
#include "sim/trace/event.hpp"

namespace ksim::sim {

/// On the sender's host.
struct MessageSent {
  HostId to;
  MessageType type;
  std::uint32_t bytes;
};
KSIM_EVENT(MessageSent, to, type, bytes)

/// On the receiver's host. Its cause is the MessageSent.
struct MessageDelivered {
  HostId from;
  MessageType type;
};
KSIM_EVENT(MessageDelivered, from, type)

/// On the sender's host, like MessageDropped.
struct MessageHeld {
  std::string_view rule;
  HostId to;
  MessageType type;
};
KSIM_EVENT(MessageHeld, rule, to, type)

struct MessageDropped {
  std::string_view rule;
  HostId to;
  MessageType type;
};
KSIM_EVENT(MessageDropped, rule, to, type)

}  // namespace ksim::sim
