#pragma once

#include <cstdint>

#include "broker/controller/kraft/metadata_log.hpp"
#include "broker/metadata/image.hpp"
#include "broker/protocol/records/batch_view.hpp"

namespace ksim {

/// Turns the committed part of a node's metadata log into an image, and now and then into a snapshot.
class MetadataLoader {
 public:
  /// Changes the image, and so sees it before and after. It never hears of no-op records.
  class Applier {
   public:
    virtual void replace(MetadataImage& image, MetadataImage snapshot) = 0;
    virtual void begin_batch(BatchView /*batch*/) {}
    virtual void apply(MetadataImage& image, const MetadataRecord& record, Offset offset) = 0;
    /// The image's offset is now that of the batch's last record.
    virtual void end_batch(const MetadataImage& /*image*/) {}

   protected:
    ~Applier() = default;
  };

  MetadataLoader(MetadataLog& log, const BrokerConfig& config, Applier& applier);

  const MetadataImage& image() const { return image_; }
  bool behind() const { return next_offset() < log_.log().high_watermark(); }
  /// Up to the high watermark. Throws sim::IoError on damaged bytes.
  void catch_up();

 private:
  Offset next_offset() const { return image_.offset() + 1; }
  void load_snapshot(SnapshotId id);
  void load_batch(BatchView batch);
  void snapshot_if_due();

  MetadataLog& log_;
  const BrokerConfig& config_;
  Applier& applier_;
  MetadataImage image_;
  LeaderEpoch epoch_;
  std::int64_t bytes_since_snapshot_ = 0;
  sim::Time last_snapshot_;
};

}  // namespace ksim
