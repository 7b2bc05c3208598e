#include <fmt/format.h>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/units.hpp"

namespace ksim::plan::schema {
namespace {

// A map from names to things that carry their name.
template <class T>
Codec<std::vector<T>> named(const Record<T>& record, size_t limit) {
  return {[record, limit](const Value& value) {
            if (entries_of(value).size() > limit)
              throw PlanError(fmt::format("more than the limit of {}", limit));
            std::vector<T> all;
            for (const Value& entry : value.items) {
              inside(entry.key,
                     [&] { all.emplace_back(record.read(entry)).name = name().read(Value::of(entry.key)); });
            }
            return all;
          },
          [record](const std::vector<T>& all) {
            Value map = Value::of(Value::Kind::map);
            for (const T& each : all) map.add(each.name, record.write(each));
            return map;
          }};
}

void check_format(const Value& value) {
  if (text_of(value) != "1")
    throw PlanError(fmt::format("unknown format {}; this ksim reads format 1", in_quotes(value.text)));
}

// A count, or a list.
Codec<std::vector<Broker>> brokers() {
  const auto list = checked(not_empty(list_of(broker_record().codec())), [](const std::vector<Broker>& all) {
    if (std::ssize(all) > limits::brokers)
      throw PlanError(fmt::format("more than the limit of {}", limits::brokers));
  });
  return {[list](const Value& value) {
            return value.is_text() ? numbered_brokers(integer<int32_t>(1, limits::brokers).read(value))
                                   : list.read(value);
          },
          [list](const std::vector<Broker>& all) {
            const bool numbered = all == numbered_brokers(static_cast<int32_t>(all.size()));
            return numbered ? Value::of(std::to_string(all.size())) : list.write(all);
          }};
}

Codec<int32_t> record_size() {
  return {[](const Value& value) {
            const int64_t size = bytes(0).read(value);
            if (size > limits::record_bytes)
              throw PlanError(fmt::format("above the limit of {}", format_bytes(limits::record_bytes)));
            return static_cast<int32_t>(size);
          },
          [](int32_t size) { return bytes(0).write(size); }};
}

// Optional in a file, but always written, so that a saved plan keeps its meaning.
template <class T>
Field<T> always_written(Field<T> plain) {
  plain.required = false;
  return plain;
}

}  // namespace

Codec<std::vector<BrokerIds>> assignment() {
  Codec<std::vector<BrokerIds>> lists = not_empty(list_of(not_empty(broker_ids())));
  lists.read = [read = std::move(lists.read)](const Value& value) {
    if (value.is_text() || (value.is_list() && !value.items.empty() && value.items[0].is_text())) {
      throw PlanError(
          "give one list of brokers for each partition, as in [[1, 2, 3]], or use 'replication-factor'");
    }
    return read(value);
  };
  return lists;
}

const Record<Broker>& broker_record() {
  static const Record<Broker> record({
      shorthand(required("id", &Broker::id, broker_id())),
      field("rack", &Broker::rack, name()),
      field("spare", &Broker::spare, boolean()),
      field("kafka", &Broker::kafka, release()),
      field("switches", &Broker::switches, switches()),
      field("config", &Broker::config, settings(SettingScope::broker)),
  });
  return record;
}

const Record<NetworkModel>& network_record() {
  static const Record<NetworkModel> record({
      field("latency", &NetworkModel::latency, latency()),
      field("bandwidth", &NetworkModel::bandwidth, bandwidth()),
  });
  return record;
}

const Record<DiskModel>& disk_record() {
  static const Record<DiskModel> record({
      field("writeback", &DiskModel::writeback, duration_or_never()),
      field("fsync", &DiskModel::fsync, duration()),
      field("capacity", &DiskModel::capacity, bytes(0)),
  });
  return record;
}

const Record<Cluster>& cluster_record() {
  const auto odd = [](int32_t count) {
    if (count != 1 && count != 3 && count != 5) throw PlanError("controllers must be 1, 3 or 5");
  };
  static const Record<Cluster> record({
      field("brokers", &Cluster::brokers, brokers()),
      field("coordinator", &Cluster::coordinator,
            choice<CoordinatorMode>(
                {coordinator_name(CoordinatorMode::kraft), coordinator_name(CoordinatorMode::zookeeper)})),
      field("controllers", &Cluster::controllers, checked(integer<int32_t>(1, limits::brokers), odd)),
      field("config", &Cluster::config, settings(SettingScope::broker)),
      field("network", &Cluster::network, network_record().codec()),
      field("disk", &Cluster::disk, disk_record().codec()),
  });
  return record;
}

const Record<Topic>& topic_record() {
  static const Record<Topic> record({
      field("replicas", &Topic::replicas, assignment()),
      field("partitions", &Topic::partitions, integer<int32_t>(1, limits::partitions)),
      field("replication-factor", &Topic::replication_factor, integer<int32_t>(1, limits::brokers)),
      field("config", &Topic::config, settings(SettingScope::topic)),
  });
  return record;
}

const Record<Producer>& producer_record() {
  static const Record<Producer> record({
      field("topic", &Producer::topic, name()),
      field("size", &Producer::size, record_size()),
      field("keys", &Producer::keys, integer(1)),
      field("rate", &Producer::rate, scalar<Rate>(parse_rate, format_rate)),
      field("kafka", &Producer::kafka, release()),
      field("switches", &Producer::switches, switches()),
      field("config", &Producer::config, settings(SettingScope::producer)),
  });
  return record;
}

const Record<Consumer>& consumer_record() {
  static const Record<Consumer> record({
      required("topics", &Consumer::topics, not_empty(one_or_list_of(name()))),
      field("kafka", &Consumer::kafka, release()),
      field("switches", &Consumer::switches, switches()),
      field("config", &Consumer::config, settings(SettingScope::consumer)),
  });
  return record;
}

const Record<Admin>& admin_record() {
  static const Record<Admin> record({
      field("kafka", &Admin::kafka, release()),
      field("config", &Admin::config, settings(SettingScope::admin)),
  });
  return record;
}

const Record<Plan>& plan_record() {
  const auto read_earlier = [](const Value&) {};
  static const Record<Plan> record({
      {"format", [](const Value& value, Plan&) { check_format(value); },
       [](const Plan&) { return Value::of("1"); }},
      field("name", &Plan::name, free_text()),
      field("about", &Plan::about, free_text()),
      always_written(required("kafka", &Plan::kafka, release())),
      only_checked<Plan>(params_key, read_earlier),
      field("switches", &Plan::switches, switches()),
      only_checked<Plan>("initial", [](const Value&) { refuse_unsupported("an initial state is"); }),
      field("seed", &Plan::seed, integer<uint64_t>(0)),
      field("settle", &Plan::settle, boolean()),
      field("cluster", &Plan::cluster, cluster_record().codec()),
      required("topics", &Plan::topics, named(topic_record(), limits::topics)),
      field("producers", &Plan::producers, named(producer_record(), limits::clients)),
      field("consumers", &Plan::consumers, named(consumer_record(), limits::clients)),
      field(admin_name, &Plan::admin, admin_record().codec()),
      required("steps", &Plan::steps, list_of(step())),
      field("expect", &Plan::expect, expectation_record().codec()),
      only_checked<Plan>(variants_key, read_earlier),
  });
  return record;
}

}  // namespace ksim::plan::schema
