#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "broker/log/file_names.hpp"
#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/perform.hpp"
#include "scenarios/runner/steps/targets.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

using DamagedFile = plan::Damage::File;

std::string_view unless_can_flush(const Node& node) {
  if (node.disk() == nullptr) return unless_has_disk(node);
  if (node.disk()->settings().stalled) return "has a stalled disk";
  return node.disk()->settings().failing ? "has a failing disk" : unless_powered(node);
}

std::string_view unless_can_damage(const Node& node) {
  return node.disk() != nullptr ? unless_down(node) : unless_has_disk(node);
}

std::string directory_of(const plan::Damage& damage) {
  return log_directory_name(damage.partition->topic, damage.partition->index);
}

std::string segment_path(const Node& node, const plan::Damage& damage, std::string_view suffix) {
  const std::string name = directory_of(damage);
  const sim::DirectoryRef directory = node.disk()->root().find_directory(name);
  if (directory == nullptr) throw StepFailure("{} has no directory {}", node.label(), name);
  const std::vector<Offset> offsets = offsets_of_files(*directory, suffix);
  if (offsets.empty()) throw StepFailure("{} has no {} file in {}", node.label(), suffix, name);
  return fmt::format("{}/{}", name,
                     offset_file_name(Offset(damage.segment.value_or(offsets.back().value)), suffix));
}

std::string path_of(const Node& node, const plan::Damage& damage) {
  switch (damage.file) {
    case DamagedFile::log: return segment_path(node, damage, log_suffix);
    case DamagedFile::index: return segment_path(node, damage, index_suffix);
    case DamagedFile::time_index: return segment_path(node, damage, time_index_suffix);
    case DamagedFile::producer_snapshot: return segment_path(node, damage, producer_snapshot_suffix);
    case DamagedFile::leader_epoch_checkpoint:
      return fmt::format("{}/{}", directory_of(damage), leader_epoch_checkpoint_name);
    case DamagedFile::high_watermark_checkpoint: return std::string(high_watermark_checkpoint_name);
    case DamagedFile::recovery_point_checkpoint: return std::string(recovery_point_checkpoint_name);
    case DamagedFile::log_start_checkpoint: return std::string(log_start_checkpoint_name);
    case DamagedFile::clean_shutdown_marker: break;
  }
  return std::string(clean_shutdown_name);
}

void harm(const Node& node, const plan::Damage& damage) {
  sim::Disk& disk = *node.disk();
  const std::string path = path_of(node, damage);
  const sim::FileRef file = disk.find_file(path);
  if (file == nullptr) throw StepFailure("{} has no file {}", node.label(), path);

  const auto size = static_cast<std::int64_t>(file->size());
  const auto require_size = [&](std::int64_t least) {
    if (size >= least) return;
    throw StepFailure("{} on {} has {}, wanted at least {}", path, node.label(), counted(size, "byte"),
                      least);
  };
  if (damage.cut_bytes) {
    require_size(*damage.cut_bytes);
    disk.cut_bytes(*file, static_cast<std::uint64_t>(*damage.cut_bytes));
  } else if (damage.flip_byte) {
    const std::int64_t byte = *damage.flip_byte;
    require_size(byte < 0 ? -byte : byte + 1);
    disk.flip_bit(*file, static_cast<std::uint64_t>((byte < 0 ? size + byte : byte) * 8 + damage.bit));
  } else {
    disk.remove_file(path);
  }
}

}  // namespace

void perform(const Cue& cue, const plan::Flush& flush) {
  for (const Node* node : targets(cue.select(), flush.node, unless_can_flush)) node->disk()->flush_all();
}

void perform(const Cue& cue, const plan::Disk& change) {
  for (const Node* node : targets(cue.select(), change.node, unless_has_disk)) {
    sim::DiskSettings settings = node->disk()->settings();
    settings.access_latency = change.latency.value_or(settings.access_latency);
    settings.fsync = change.fsync.value_or(settings.fsync);
    settings.writeback = change.writeback.value_or(settings.writeback);
    settings.stalled = change.stalled.value_or(settings.stalled);
    settings.full = change.full.value_or(settings.full);
    settings.failing = change.failing.value_or(settings.failing);
    if (change.capacity) settings.capacity = static_cast<std::uint64_t>(*change.capacity);
    node->disk()->configure(settings);
  }
}

void perform(const Cue& cue, const plan::Damage& damage) {
  for (const Node* node : targets(cue.select(), damage.node, unless_can_damage)) harm(*node, damage);
}

}  // namespace ksim::runner
