#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/units.hpp"

namespace ksim::plan::schema {
namespace {

Codec<int64_t> bytes_a_second() {
  static constexpr std::string_view per_second = "/s";
  return scalar<int64_t>(
      [](std::string_view text) {
        if (!text.ends_with(per_second)) throw PlanError("give bytes a second, as in 10MB/s");
        return parse_bytes(text.substr(0, text.size() - per_second.size()));
      },
      [](int64_t rate) { return format_bytes(rate).append(per_second); });
}

// Whose settings they are depends on the step's other keys, so validation checks them.
Codec<Settings> unchecked_settings() {
  return {[](const Value& value) {
            Settings all;
            for (const Value& entry : entries_of(value)) {
              all[entry.key] = inside(entry.key, [&] { return setting_text(entry); });
            }
            return all;
          },
          [](const Settings& all) {
            Value map = Value::of(Value::Kind::map);
            for (const auto& [key, text] : all) map.add(key, Value::of(text));
            return map;
          }};
}

}  // namespace

Record<Reassign> reassign_record() {
  using R = Reassign;
  return Record<R>({
      required("partition", &R::partition, partition()),
      field("replicas", &R::replicas, not_empty(broker_ids())),
      field("cancel", &R::cancel, boolean()),
      field("throttle", &R::throttle, bytes_a_second()),
      field("keep-throttle", &R::keep_throttle, boolean()),
      field("wait", &R::wait, boolean()),
  });
}

Record<AlterConfig> alter_config_record() {
  using A = AlterConfig;
  return Record<A>({
      field("topic", &A::topic, name()),
      field("broker", &A::broker, nodes()),
      field("config", &A::config, unchecked_settings()),
      field("remove", &A::remove, one_or_list_of(name())),
      field("wait", &A::wait, boolean()),
  });
}

Record<AddPartitions> add_partitions_record() {
  using A = AddPartitions;
  return Record<A>({
      required("topic", &A::topic, name()),
      required("partitions", &A::partitions, integer<int32_t>(2, limits::partitions)),
      field("replicas", &A::replicas, assignment()),
      field("wait", &A::wait, boolean()),
  });
}

Record<RollingRestart> rolling_restart_record() {
  using R = RollingRestart;
  return Record<R>({
      shorthand(required("node", &R::node, nodes())),
      field("await", &R::await, choice<R::Await>({"isr", "ready", "nothing"})),
      field("within", &R::within, duration()),
      field("pause", &R::pause, duration()),
      field("kafka", &R::kafka, release()),
      field("config", &R::config, settings(SettingScope::broker)),
      field("wait", &R::wait, boolean()),
  });
}

}  // namespace ksim::plan::schema
