#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "broker/replication/partition.hpp"
#include "broker/rpc/rpc_server.hpp"

namespace ksim {

/// Parks replies until each of their partitions has reached an offset, or a timeout. The handler gives:
///   Response, and Row, the type of a response's entry for one partition;
///   static bool settle(const Partition&, Offset, Row&), which fills the row in and is true once the wait is
///   over; void reply(Responder&, PacketPtr<Response>).
template <class Handler>
class Purgatory {
 public:
  using Response = typename Handler::Response;
  using Row = typename Handler::Row;

  class Parked {
   public:
    explicit Parked(Purgatory& purgatory)
        : purgatory_(purgatory), timeout_(purgatory.process_, [this] { finish(); }) {}

    /// `row` must stay where it is.
    void await(Partition& partition, Offset offset, Row& row) {
      if (used_ == waits_.size()) waits_.push_back(std::make_unique<Wait>(*this));
      Wait& wait = *waits_[used_++];
      wait.partition = partition.shared_from_this();
      wait.offset = offset;
      wait.row = &row;
    }

    /// Replies at once if nothing needs waiting for.
    void park(const Responder& responder, PacketPtr<Response> response, sim::Duration timeout) {
      responder_ = responder;
      response_ = std::move(response);
      for (std::size_t i = 0; i < used_; ++i) {
        Wait& wait = *waits_[i];
        wait.row->error_code = ErrorCode::request_timed_out;
        if (Handler::settle(*wait.partition, wait.offset, *wait.row)) continue;
        wait.partition->watch(wait);
        ++unsettled_;
      }
      if (unsettled_ == 0) return finish();
      timeout_.arm_after(timeout);
    }

   private:
    struct Wait final : PartitionWatcher {
      explicit Wait(Parked& owner) : parked(owner) {}

      void partition_changed() override {
        if (!Handler::settle(*partition, offset, *row)) return;
        unlink();
        if (--parked.unsettled_ == 0) parked.finish();
      }

      Parked& parked;
      std::shared_ptr<Partition> partition;
      Offset offset;
      Row* row = nullptr;
    };

    void finish() {
      timeout_.cancel();
      for (std::size_t i = 0; i < used_; ++i) {
        waits_[i]->unlink();
        waits_[i]->partition.reset();
      }
      used_ = unsettled_ = 0;
      purgatory_.handler_.reply(responder_, std::move(response_));
      purgatory_.idle_.push_back(this);
    }

    Purgatory& purgatory_;
    sim::Timer timeout_;
    Responder responder_;
    PacketPtr<Response> response_;
    std::vector<std::unique_ptr<Wait>> waits_;
    std::size_t used_ = 0;
    std::size_t unsettled_ = 0;
  };

  Purgatory(sim::Process& process, Handler& handler) : process_(process), handler_(handler) {}

  /// Call await() on it for each partition, and then park().
  Parked& begin() {
    if (idle_.empty()) return all_.emplace_back(*this);
    Parked& reused = *idle_.back();
    idle_.pop_back();
    return reused;
  }

 private:
  sim::Process& process_;
  Handler& handler_;
  std::deque<Parked> all_;
  std::vector<Parked*> idle_;
};

}  // namespace ksim
