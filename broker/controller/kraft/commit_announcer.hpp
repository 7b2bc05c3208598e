#pragma once

#include <cstddef>
#include <optional>

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/kraft/commit_notes.hpp"
#include "broker/controller/kraft/metadata_loader.hpp"

namespace ksim {

/// Applies committed records at a voter, and emits the events that tell of them unless some voter has.
class CommitAnnouncer final : public MetadataLoader::Applier {
 public:
  CommitAnnouncer(sim::Process& process, const BrokerConfig& config, CommitNotes& notes)
      : process_(process), policies_(config), notes_(notes) {}

  /// Call when the voter has won an election.
  void note_election(const MetadataLog& log);
  /// Call before its first commit as leader. True if its log lacks committed records, which are then
  /// forgotten.
  bool reconcile();
  /// For the records that have just been written.
  void note(ChangeCause cause, LeaderEpoch epoch, Offset last_offset) {
    notes_.causes.insert_or_assign({epoch, last_offset}, cause);
  }

  void replace(MetadataImage& image, MetadataImage snapshot) override { image = std::move(snapshot); }
  void begin_batch(BatchView batch) override;
  void apply(MetadataImage& image, const MetadataRecord& record, Offset offset) override;
  void end_batch(const MetadataImage& image) override;

 private:
  template <class Event>
  void emit(const Event& event);

  ChangeCause cause_of(Offset offset) const;
  void announce_new_topic(const MetadataImage& image);
  void announce_partition(const MetadataImage& image, PartitionId id, Election election, ChangeCause cause);
  void announce_broker(const BrokerImage& broker, BrokerChange change, bool shutdown_judged = true);
  void announce_setting(const MetadataImage& image, const ConfigRecord& record);
  void clear_elrs(MetadataImage& image, const MetadataRecord& record, ChangeCause cause);
  void change_partition(MetadataImage& image, const MetadataRecord& record, ChangeCause cause);
  void change_broker(MetadataImage& image, const MetadataRecord& record, ChangeCause cause);
  void delete_topic(MetadataImage& image, const MetadataRecord& record);

  sim::Process& process_;
  TopicPolicies policies_;
  CommitNotes& notes_;
  // Announced once all its settings and partitions have been applied.
  Uuid new_topic_;
  std::int32_t first_new_partition_ = 0;
  // Where the log leaves the committed history, if it did at the last election.
  std::optional<EpochEnd> history_ends_;
  EpochEnd batch_;
  // Of the current batch, including those that another controller emitted.
  std::size_t events_ = 0;
};

}  // namespace ksim
