#include "scenarios/plan/expansion/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "broker/releases/kafka_keys.hpp"
#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"

namespace ksim::plan {
namespace {

using schema::Keys;

constexpr std::string_view config_key = "config";
constexpr std::string_view switches_key = "switches";
constexpr std::string_view brokers_key = "brokers";
constexpr std::string_view replicas_key = "replicas";
constexpr std::string_view partitions_key = "partitions";
constexpr std::string_view factor_key = "replication-factor";

bool has(const Keys& keys, std::string_view key) {
  return key != config_key && std::ranges::find(keys, key) != keys.end();
}

// Something in the scenario that has keys of its own and Kafka settings.
struct Holder {
  std::string name;
  SettingScope scope;
  Keys keys;
  Value* map;
};

// What a --set can reach. A part of the wrong shape is left alone, for the reader to report.
class Overrider {
 public:
  Overrider(Value& root, const Override& change) : root_(root), change_(change) {}

  void apply() {
    // These may add sections, which would move those that holders point to.
    map_at(root_, "cluster");
    map_at(root_, admin_name);
    bool known = change_.target.empty() && set_in_scenario();
    const std::vector<Holder> holders = chosen_holders();
    if (find_switch(change_.key) != nullptr) return set_switch(holders);
    for (const Holder& holder : holders) {
      if (!has(holder.keys, change_.key)) continue;
      known = true;
      set_own_key(holder);
    }
    if (!set_kafka_setting(holders) && !known) refuse_unknown_key(holders);
  }

 private:
  Value* map_at(Value& parent, std::string_view key) const {
    Value* child = parent.find(key);
    if (child == nullptr && parent.is_map()) {
      child = &parent.put(key, Value{});
      child->line = change_.value.line;
    }
    return as_map(child);
  }

  static Value* as_map(Value* value) {
    if (value != nullptr && value->kind == Value::Kind::missing) value->kind = Value::Kind::map;
    return value != nullptr && value->is_map() ? value : nullptr;
  }

  // `kill: 1` is short for `kill: {node: 1}`.
  static void spell_out(Value& value, std::string_view key) {
    if (!value.is_text()) return;
    Value inner = value;
    value.kind = Value::Kind::map;
    value.add(key, std::move(inner));
  }

  static Keys scenario_keys() { return {"kafka", switches_key, "seed", "settle"}; }

  // Keys of the scenario itself, of its cluster, and of the cluster's network and disk.
  bool set_in_scenario() {
    const std::string& key = change_.key;
    const Value* parameters = root_.find(schema::params_key);
    const bool is_parameter = parameters != nullptr && parameters->find(key) != nullptr;
    const auto set_in = [&](Value* map, std::string_view name) {
      if (map != nullptr) map->put(name, change_.value);
      return true;
    };
    if (has(scenario_keys(), key)) return set_in(&root_, key);
    Value* cluster = map_at(root_, "cluster");
    if (has(schema::cluster_record().keys(), key)) return set_in(cluster, key);
    for (const auto& [section, keys] : {std::pair("network", schema::network_record().keys()),
                                        std::pair("disk", schema::disk_record().keys())}) {
      for (const std::string_view name : keys) {
        if (key == name || key == fmt::format("{}.{}", section, name)) {
          return set_in(cluster == nullptr ? nullptr : map_at(*cluster, section), name);
        }
      }
    }
    return is_parameter || has(schema::topic_record().keys(), key) ||
           has(schema::producer_record().keys(), key) || has(schema::consumer_record().keys(), key);
  }

  void add_section(std::vector<Holder>& holders, std::string_view section, SettingScope scope,
                   const Keys& keys) {
    Value* entries = as_map(root_.find(section));
    if (entries == nullptr) return;
    for (Value& entry : entries->items) holders.push_back({entry.key, scope, keys, as_map(&entry)});
  }

  void add_created_topics(std::vector<Holder>& holders, Value& value) {
    for (Value& item : value.items) {
      if (item.key != schema::step_name(CreateTopic{})) {
        add_created_topics(holders, item);
        continue;
      }
      spell_out(item, "name");
      const Value* name = item.find("name");
      if (name != nullptr)
        holders.push_back({name->text, SettingScope::topic, schema::topic_record().keys(), &item});
    }
  }

  std::vector<Broker> brokers() const {
    return inside("cluster", [&] { return schema::cluster_record().read(*root_.find("cluster")).brokers; });
  }

  void add_brokers(std::vector<Holder>& holders, Value& cluster) {
    Value* list = cluster.find(brokers_key);
    const bool names_one = parse_integer(change_.target) || change_.target.starts_with("broker-");
    if (names_one && (list == nullptr || list->is_text())) {
      Value spelt = Value::of(Value::Kind::list);
      spelt.line = change_.value.line;
      for (const Broker& broker : brokers())
        spelt.items.emplace_back(schema::broker_record().write(broker)).line = spelt.line;
      list = &cluster.put(brokers_key, std::move(spelt));
    }
    if (list == nullptr || !list->is_list()) return;
    for (Value& broker : list->items) {
      spell_out(broker, "id");
      const Value* id = broker.find("id");
      if (id == nullptr) continue;
      const std::string name = id->text == change_.target ? id->text : "broker-" + id->text;
      holders.push_back({name, SettingScope::broker, {"rack", "kafka", switches_key}, &broker});
    }
  }

  std::vector<Holder> chosen_holders() {
    std::vector<Holder> holders;
    if (Value* cluster = map_at(root_, "cluster")) {
      holders.push_back({"cluster", SettingScope::broker, {}, cluster});
      add_brokers(holders, *cluster);
    }
    add_section(holders, "topics", SettingScope::topic, schema::topic_record().keys());
    if (Value* steps = root_.find("steps")) add_created_topics(holders, *steps);
    add_section(holders, "producers", SettingScope::producer, schema::producer_record().keys());
    add_section(holders, "consumers", SettingScope::consumer, schema::consumer_record().keys());
    holders.push_back({std::string(admin_name), SettingScope::admin, schema::admin_record().keys(),
                       map_at(root_, admin_name)});
    if (change_.target.empty()) return holders;

    std::vector<Holder> chosen;
    Keys names;
    for (const Holder& holder : holders) {
      names.push_back(holder.name);
      if (holder.name == change_.target) chosen.push_back(holder);
    }
    if (chosen.empty()) schema::refuse_word("topic, client or broker", change_.target, names);
    return chosen;
  }

  // For everything, it goes among the scenario's switches, and no node keeps a choice of its own.
  void set_switch(const std::vector<Holder>& holders) {
    bool placed = false;
    const auto place_in = [&](Value& owner) {
      if (Value* switches = map_at(owner, switches_key)) switches->put(change_.key, change_.value);
      placed = true;
    };
    for (const Holder& holder : holders) {
      if (holder.map == nullptr || !has(holder.keys, switches_key)) continue;
      if (!change_.target.empty()) {
        place_in(*holder.map);
      } else if (Value* own = as_map(holder.map->find(switches_key))) {
        own->erase(change_.key);
      }
    }
    if (change_.target.empty()) place_in(root_);
    if (!placed) throw PlanError("a switch is set for everything, or for one broker, producer or consumer");
  }

  void set_own_key(const Holder& holder) {
    if (holder.map == nullptr) return;
    if (change_.target.empty() && has(scenario_keys(), change_.key)) return holder.map->erase(change_.key);
    const bool is_count = change_.key == partitions_key || change_.key == factor_key;
    if (is_count && holder.map->find(replicas_key) != nullptr) return reshape(*holder.map);
    if (change_.key == replicas_key) {
      holder.map->erase(partitions_key);
      holder.map->erase(factor_key);
    }
    holder.map->put(change_.key, change_.value);
  }

  // Changes the size of an explicit assignment, keeping the leaders that the steps rely on.
  void reshape(Value& topic) const {
    const Value* given = topic.find(replicas_key);
    Value request = Value::of(Value::Kind::map);
    request.add(replicas_key, *given);
    request.add(change_.key, change_.value);
    Topic wanted = schema::topic_record().read(request);
    if (wanted.partitions) add_or_drop_partitions(wanted.replicas, static_cast<size_t>(*wanted.partitions));
    if (wanted.replication_factor)
      add_or_drop_replicas(wanted.replicas, static_cast<size_t>(*wanted.replication_factor));
    Value reshaped = *schema::topic_record().write(wanted).find(replicas_key);
    set_lines(reshaped, change_.value.line);
    topic.put(replicas_key, std::move(reshaped));
  }

  static void add_or_drop_partitions(std::vector<BrokerIds>& assignment, size_t count) {
    for (size_t model = 0; assignment.size() < count; ++model) {
      BrokerIds next = assignment[model];
      std::ranges::rotate(next, next.begin() + 1);
      assignment.push_back(std::move(next));
    }
    assignment.resize(count);
  }

  void add_or_drop_replicas(std::vector<BrokerIds>& assignment, size_t factor) const {
    const std::vector<Broker> all = brokers();
    if (factor > all.size()) {
      throw PlanError(
          fmt::format("replication factor {} is above the number of brokers, {}", factor, all.size()));
    }
    if (std::cmp_greater(factor * assignment.size(), limits::replicas)) {
      throw PlanError(fmt::format("more than the limit of {} replicas in all", limits::replicas));
    }
    for (BrokerIds& replicas : assignment) {
      for (auto broker = all.begin(); replicas.size() < factor; ++broker) {
        if (std::ranges::find(replicas, broker->id) == replicas.end()) replicas.push_back(broker->id);
      }
      replicas.resize(factor);
    }
  }

  // One name can take different values in different scopes, as compression.type does. The setting goes
  // wherever its value fits, and is an error only if that is nowhere.
  bool set_kafka_setting(const std::vector<Holder>& holders) {
    std::optional<std::string> refusal;
    bool fits = false;
    for (const SettingScope scope : all_setting_scopes) {
      const bool chosen = change_.target.empty() || std::ranges::count(holders, scope, &Holder::scope) > 0;
      if (!chosen || !is_kafka_setting(scope, change_.key)) continue;
      try {
        if (!is_ignored_setting(scope, change_.key))
          check_setting(scope, change_.key, schema::setting_text(change_.value));
      } catch (const SettingError& error) {
        refusal = error.what();
        continue;
      }
      fits = fits || !is_ignored_setting(scope, change_.key) || !is_modelled_anywhere();
      for (const Holder& holder : holders) {
        Value* config =
            holder.scope == scope && holder.map != nullptr ? map_at(*holder.map, config_key) : nullptr;
        if (config != nullptr) config->put(change_.key, change_.value);
      }
    }
    if (!fits && refusal) throw PlanError(*refusal);
    return fits;
  }

  bool is_modelled_anywhere() const {
    return change_.target.empty() && std::ranges::any_of(all_setting_scopes, [&](SettingScope scope) {
             return is_kafka_setting(scope, change_.key) && !is_ignored_setting(scope, change_.key);
           });
  }

  [[noreturn]] void refuse_unknown_key(const std::vector<Holder>& holders) const {
    Keys keys;
    if (change_.target.empty()) {
      keys = schema::disk_record().keys(
          schema::network_record().keys(schema::cluster_record().keys(scenario_keys())));
      if (const Value* parameters = root_.find(schema::params_key)) {
        for (const Value& parameter : parameters->items) keys.push_back(parameter.key);
      }
    }
    for (const SettingScope scope : all_setting_scopes) {
      const auto holder = std::ranges::find(holders, scope, &Holder::scope);
      if (holder == holders.end()) continue;
      keys.insert(keys.end(), holder->keys.begin(), holder->keys.end());
      keys.insert(keys.end(), kafka_keys(scope).begin(), kafka_keys(scope).end());
    }
    for (const SwitchRow& row : switch_table()) keys.push_back(row.name);
    std::erase(keys, config_key);
    const std::string near = suggestion(change_.key, keys);
    if (!change_.target.empty()) {
      throw PlanError(fmt::format("{} has no key or setting {}{}", in_quotes(change_.target),
                                  in_quotes(change_.key), near));
    }
    throw PlanError(fmt::format("{} is not a key of the scenario, a parameter, a switch or a Kafka setting{}",
                                in_quotes(change_.key), near));
  }

  Value& root_;
  const Override& change_;
};

}  // namespace

Override::Override(Value entry) : key(trimmed(entry.key)), value(std::move(entry)) {
  if (const size_t colon = key.find(':'); colon != std::string::npos) {
    target = key.substr(0, colon);
    key.erase(0, colon + 1);
  }
}

void override_parameter(Value& root, const Override& change) {
  Value* parameters = root.find(schema::params_key);
  if (change.target.empty() && parameters != nullptr && parameters->find(change.key) != nullptr) {
    parameters->put(change.key, change.value);
  }
}

void apply_override(Value& root, const Override& change) { Overrider(root, change).apply(); }

bool changes_brokers(const Override& change) { return change.key == brokers_key; }

}  // namespace ksim::plan
