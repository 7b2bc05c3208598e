#pragma once

#include <cstdint>
#include <vector>

#include "broker/protocol/messages/zookeeper/peers.hpp"
#include "sim/disk/disk.hpp"

namespace ksim {

inline std::int32_t epoch_of(Zxid zxid) { return static_cast<std::int32_t>(zxid.value >> 32); }

/// All that one server keeps on disk: every transaction that it has logged, committed or not, and the highest
/// epoch that it has agreed to. Changes show at once, and are durable after sync(). Calls marked BLOCKS may
/// throw sim::IoError.
class ZkHistory {
 public:
  ZkHistory(sim::Process& process, sim::Disk& disk) : disk_(disk), writing_(process) {}

  /// Drops a torn tail. BLOCKS.
  void load();

  const std::vector<ZkTransaction>& transactions() const { return transactions_; }
  std::int64_t size() const { return std::ssize(transactions_); }
  Zxid last_zxid() const { return transactions_.empty() ? Zxid(0) : transactions_.back().zxid; }
  std::int32_t accepted_epoch() const { return std::max(accepted_epoch_, epoch_of(last_zxid())); }

  void append(ZkTransaction transaction) { transactions_.push_back(std::move(transaction)); }
  void replace(std::vector<ZkTransaction> transactions);
  void accept_epoch(std::int32_t epoch) { accepted_epoch_ = epoch; }
  /// Covers the changes made before the call. BLOCKS.
  void sync();

 private:
  sim::Disk& disk_;
  sim::Mutex writing_;
  std::vector<ZkTransaction> transactions_;
  std::int32_t accepted_epoch_ = 0;
  // What the files hold. With no transactions written, the log is written afresh.
  std::size_t written_ = 0;
  std::int32_t written_epoch_ = 0;
};

}  // namespace ksim
