#pragma once

#include <ostream>
#include <string>

#include "reports/run_names.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim {

// Writes every event as one line of JSON: {"id", "at_ns", "cause", "host", "event", ...its fields}.
class TraceWriter {
 public:
  // The caller flushes `out` and checks it for errors.
  explicit TraceWriter(std::ostream& out) : out_(out) {}
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  // Call before the first event. The writer must outlive the run.
  void attach(sim::Simulation& simulation);

 private:
  void write(const sim::Stamp& stamp, const sim::AnyEvent& event);

  std::ostream& out_;
  RunNames names_;
  std::string line_;
};

}  // namespace ksim
