#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/disk/disk.hpp"
#include "sim/kernel/process.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/net/network.hpp"

namespace ksim::runner {

// What all the nodes of a cluster share.
struct Surroundings {
  sim::Network& network;
  // Notified when an errand ends or a process exits.
  sim::Signal& activity;
};

// Work that a step has handed to a node's process. It is never done if that process dies first.
struct Errand {
  sim::Process& process;
  bool done = false;
  // Rises while the work advances, so that a long errand can be told from a stuck one.
  std::int64_t progress = 0;

  bool over() const { return done || !process.alive(); }
};

// A host and the program that it runs, across restarts.
class Node {
 public:
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  sim::Host& host() const { return host_; }
  // "broker 1", "controller 1", "shop".
  const std::string& label() const { return label_; }
  // Null while the node is down.
  sim::Process* process() const { return host_.process(); }
  // Null for a client.
  sim::Disk* disk() const { return disk_.get(); }

  bool destroyed() const { return destroyed_; }
  // It is not part of the cluster until a step starts it.
  bool spare() const { return spare_; }
  // Why its last process gave up by itself; empty if it did not.
  const std::string& halt_cause() const { return halt_cause_; }
  bool has_errands() const { return errands_ > 0 && process() != nullptr; }

  void start();
  // Does not block. The process exits when it has shut down.
  void begin_stop();
  void power_loss(sim::Keep keep);
  void wipe();
  void destroy();
  void keep_as_spare() { spare_ = true; }
  void note_halt(std::string cause) { halt_cause_ = std::move(cause); }

 protected:
  Node(const Surroundings& surroundings, sim::Host& host, std::string label);

  void add_disk(const sim::DiskSettings& settings) { disk_ = std::make_unique<sim::Disk>(host_, settings); }
  sim::Network& network() const { return surroundings_.network; }
  bool stopping() const { return stopping_; }
  std::shared_ptr<const Errand> begin_errand(std::function<void(Errand&)> work);

 private:
  // The first fiber of each process.
  virtual void run(sim::Process& process) = 0;
  // In a fiber of that process, after run() has begun.
  virtual void shut_down(sim::Process& process) = 0;

  Surroundings surroundings_;
  sim::Host& host_;
  std::string label_;
  std::unique_ptr<sim::Disk> disk_;
  std::string halt_cause_;
  std::int64_t errands_ = 0;
  bool stopping_ = false;
  bool destroyed_ = false;
  bool spare_ = false;
};

using Nodes = std::vector<Node*>;

// For testing each message or event against some nodes.
class HostSet {
 public:
  explicit HostSet(const Nodes& nodes);

  bool contains(sim::HostId host) const { return host.value < members_.size() && members_[host.value]; }

 private:
  std::vector<bool> members_;
};

// "broker 1 and shop".
std::string labels(const Nodes& nodes);

}  // namespace ksim::runner
