#pragma once

#include <cstdint>
#include <string_view>

#include "sim/trace/event.hpp"

namespace ksim::sim {

struct ProcessStarted {
  std::uint32_t incarnation;
};
KSIM_EVENT(ProcessStarted, incarnation)

/// `finished` is a graceful exit; `halted` is the process giving up by itself, with the why in `detail`.
BOOST_DEFINE_ENUM_CLASS(ExitReason, finished, halted, killed, power_lost)

struct ProcessExited {
  ExitReason reason;
  std::string_view detail;
};
KSIM_EVENT(ProcessExited, reason, detail)

struct ProcessPaused {};
KSIM_EVENT(ProcessPaused)

struct ProcessResumed {};
KSIM_EVENT(ProcessResumed)

}  // namespace ksim::sim
