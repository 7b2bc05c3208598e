#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "reports/result.hpp"
#include "scenarios/plan/plan.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim {

struct Progress {
  sim::Duration virtual_time{};  // since the first step
  std::uint64_t messages = 0;
  bool settling = false;
};

// None of these changes a run or its hash.
struct RunOptions {
  // Called before the first event, with every host in place. Traces and timelines subscribe here. The
  // simulation lives only until run() returns.
  std::function<void(sim::Simulation&)> observe;
  // Called at the end with each file of each broker's disk, such as "broker-1/orders-0/partition.metadata".
  std::function<void(const std::string& path, sim::ByteSpan content)> export_file;
  // Called at least once in every virtual second in which something happens.
  std::function<void(const Progress&)> progress;
  // Puts every message through the wire codec.
  bool round_trip_messages = false;
  // The most memory that records and files may take.
  std::size_t max_payload_bytes = std::size_t{4} << 30;
};

// Simulates the plan and judges it. A step or an expectation that fails gives a result that is not `ok`.
// Throws PlanError for a plan that is not valid, sim::LimitExceeded for a run that spins or outgrows memory,
// and sim::AssertionFailure for a fault in ksim.
Result run(const Plan& plan, const RunOptions& options = {});

}  // namespace ksim
