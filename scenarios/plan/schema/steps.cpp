#include "scenarios/plan/steps.hpp"

#include <fmt/format.h>

#include <array>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/document/emitter.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/units.hpp"
#include "scenarios/plan/vocabulary.hpp"

namespace ksim::plan::schema {
namespace {

constexpr std::string_view as_key = "as";
constexpr auto unsupported_steps =
    std::to_array<std::string_view>({"begin", "commit", "abort", "chaos", "ask"});

Codec<Steps> steps() { return not_empty(one_or_list_of(step())); }

Codec<NullableText> nullable_text() {
  return {[](const Value& value) {
            return value.kind == Value::Kind::null ? std::nullopt : NullableText(free_text().read(value));
          },
          [](const NullableText& text) { return text ? Value::of(*text) : Value::of(Value::Kind::null); }};
}

// A map, or a list of maps if a name repeats.
Codec<std::vector<Header>> headers() {
  return {[](const Value& value) {
            std::vector<Header> all;
            for (const Value& map : value.is_list() ? std::span(value.items) : std::span(&value, 1)) {
              for (const Value& entry : entries_of(map)) {
                all.push_back({free_text().read(Value::of(entry.key)),
                               inside(entry.key, [&] { return nullable_text().read(entry); })});
              }
            }
            return all;
          },
          [](const std::vector<Header>& all) {
            Value list = Value::of(Value::Kind::list);
            for (const Header& header : all) {
              if (list.items.empty() || list.items.back().find(header.name) != nullptr)
                list.items.push_back(Value::of(Value::Kind::map));
              list.items.back().add(header.name, nullable_text().write(header.value));
            }
            return list.items.size() == 1 ? list.items[0] : list;
          }};
}

Record<Produce> produce() {
  const auto read_one_value = [](const Value& value, Produce& step) {
    if (!step.values.empty()) throw PlanError("give 'value' or 'values', not both");
    step.values.push_back(nullable_text().read(value));
  };
  return Record<Produce>({
      required("by", &Produce::by, name()),
      field("count", &Produce::count, integer(1, limits::records)),
      field("topic", &Produce::topic, name()),
      field("partition", &Produce::partition, integer<int32_t>(0, limits::partitions - 1)),
      field("key", &Produce::key, nullable_text()),
      field("values", &Produce::values, not_empty(list_of(nullable_text()))),
      {"value", read_one_value, {}},
      field("headers", &Produce::headers, headers()),
      field("burst", &Produce::burst, boolean()),
      field("wait", &Produce::wait, boolean()),
  });
}

// A step that is nothing but one value.
template <class T, class Member>
Codec<T> only(Member T::* member, const Codec<Member>& codec) {
  return {[member, codec](const Value& value) {
            T object;
            object.*member = codec.read(value);
            return object;
          },
          [member, codec](const T& object) { return codec.write(object.*member); }};
}

Record<Until> until() {
  return Record<Until>({field("within", &Until::within, duration())},
                       {[](const Value& value, const Keys& others, Until& step) {
                          step.condition = read_condition(value, others);
                        },
                        [](const Until& step) { return write_condition(step.condition); }});
}

template <class T>
Field<T> node_field() {
  return required("node", &T::node, nodes());
}

template <class T>
Record<T> on_nodes() {
  return Record<T>({shorthand(node_field<T>())});
}

Record<Damage> damage() {
  return Record<Damage>({
      node_field<Damage>(),
      field("partition", &Damage::partition, partition()),
      field("file", &Damage::file,
            choice<Damage::File>({"log", "index", "timeindex", "snapshot", "leader-epoch-checkpoint",
                                  "replication-offset-checkpoint", "recovery-point-offset-checkpoint",
                                  "log-start-offset-checkpoint", "clean-shutdown"})),
      field("segment", &Damage::segment, integer(0)),
      field("cut-bytes", &Damage::cut_bytes, bytes(1)),
      field("flip-byte", &Damage::flip_byte, integer(-(int64_t{1} << 31), int64_t{1} << 31)),
      field("bit", &Damage::bit, integer<int32_t>(0, 7)),
      field("remove", &Damage::remove, boolean()),
  });
}

Record<Disk> disk() {
  return Record<Disk>({
      node_field<Disk>(),
      field("latency", &Disk::latency, duration()),
      field("fsync", &Disk::fsync, duration()),
      field("writeback", &Disk::writeback, duration_or_never()),
      field("capacity", &Disk::capacity, bytes(0)),
      field("stalled", &Disk::stalled, boolean()),
      field("full", &Disk::full, boolean()),
      field("failing", &Disk::failing, boolean()),
  });
}

template <class T>
Record<T> between(std::vector<Field<T>> fields) {
  fields.insert(fields.begin(), {required("a", &T::a, nodes()), required("b", &T::b, nodes())});
  fields.push_back(field("one-way", &T::one_way, boolean()));
  return Record<T>(std::move(fields));
}

template <class T>
Record<T> around() {
  return Record<T>({shorthand(required("a", &T::a, nodes())), field("b", &T::b, nodes())});
}

Codec<Heal> heal() {
  static constexpr std::string_view all = "all";
  const Record<Heal> sides = around<Heal>();
  return {
      [sides](const Value& value) {
        return value.is_text() && same_letters(value.text, all) ? Heal{} : sides.read(value);
      },
      [sides](const Heal& step) { return step == Heal{} ? Value::of(std::string(all)) : sides.write(step); }};
}

Codec<ApiKey> api() {
  Keys names;
  for (const ApiKey each : all_apis()) names.push_back(api_name(each));
  return scalar<ApiKey>(
      [names](std::string_view text) { return all_apis()[read_choice("API", text, names)]; }, api_name);
}

Record<MessageMatcher> messages() {
  using M = MessageMatcher;
  return Record<M>({
      field("api", &M::api, api()),
      field("kind", &M::kind, choice<M::Kind>({"request", "response"})),
      field("from", &M::from, nodes()),
      field("to", &M::to, nodes()),
      field("partition", &M::partition, partition()),
      field("skip", &M::skip, integer(0)),
  });
}

Record<CreateTopic> create_topic() {
  const Field<CreateTopic> topic_name{
      "name", [](const Value& value, CreateTopic& step) { step.topic.name = name().read(value); },
      [](const CreateTopic& step) { return Value::of(step.topic.name); }, true};
  return Record<CreateTopic>({shorthand(topic_name), field("wait", &CreateTopic::wait, boolean())},
                             inlined(&CreateTopic::topic, topic_record()));
}

Record<When> when() {
  using E = EventMatcher;
  static constexpr std::string_view event_key = "event";
  const Record<E> event({
      required(event_key, &E::event, one_of("event", event_names())),
      field("node", &E::node, nodes()),
      field("partition", &E::partition, partition()),
      field("skip", &E::skip, integer(0)),
  });
  const auto read = [event](const Value& value, Keys others, When& step) {
    if (value.find(event_key) != nullptr) {
      step.trigger = event.read(value, others);
    } else {
      others.push_back(event_key);
      step.trigger = read_condition(value, others);
    }
  };
  const auto write = [event](const When& step) {
    const auto* matcher = std::get_if<E>(&step.trigger);
    return matcher != nullptr ? event.write(*matcher) : write_condition(std::get<Condition>(step.trigger));
  };
  return Record<When>(
      {field("count", &When::count, integer(1, limits::steps)), required("do", &When::steps, steps())},
      {read, write});
}

struct StepKind {
  std::string_view name;
  size_t index;  // in Action
  std::function<Action(const Value&, const Keys&)> read;
  std::function<Value(const Action&)> write;
};

template <class T>
StepKind kind(std::string_view key, const Codec<T>& codec) {
  return {key, Action(T{}).index(), [codec](const Value& value, const Keys&) { return codec.read(value); },
          [codec](const Action& action) { return codec.write(std::get<T>(action)); }};
}

template <class T>
StepKind kind(std::string_view key, const Record<T>& record) {
  return {key, Action(T{}).index(),
          [record](const Value& value, const Keys& others) { return record.read(value, others); },
          [record](const Action& action) { return record.write(std::get<T>(action)); }};
}

const std::vector<StepKind>& step_kinds() {
  static const std::vector<StepKind> kinds{
      kind("produce", produce()),
      kind("wait", only(&Wait::duration, duration())),
      kind("at", only(&At::time, duration())),
      kind("until", until()),
      kind("check", only(&Check::condition, condition())),
      kind("always", only(&Always::condition, condition())),
      kind("never", only(&Never::condition, condition())),
      kind("stop", on_nodes<Stop>()),
      kind("kill", on_nodes<Kill>()),
      kind("power-loss", Record<PowerLoss>({shorthand(node_field<PowerLoss>()),
                                            field("keep", &PowerLoss::keep,
                                                  choice<PowerLoss::Keep>({"random", "none", "all"}))})),
      kind("wipe", on_nodes<Wipe>()),
      kind("destroy", on_nodes<Destroy>()),
      kind("start", on_nodes<Start>()),
      kind("pause", on_nodes<Pause>()),
      kind("resume", on_nodes<Resume>()),
      kind("flush", on_nodes<Flush>()),
      kind("damage", damage()),
      kind("disk", disk()),
      kind("link", between<Link>({field("latency", &Link::latency, latency()),
                                  field("bandwidth", &Link::bandwidth, bandwidth())})),
      kind("skew", Record<Skew>({node_field<Skew>(),
                                 required("by", &Skew::by,
                                          scalar<sim::Duration>(parse_signed_duration, format_duration))})),
      kind("cut", between<Cut>({})),
      kind("isolate", on_nodes<Isolate>()),
      kind("heal", heal()),
      kind("reset", around<Reset>()),
      kind("hold",
           Record<Hold>({required("name", &Hold::name, name()), field("count", &Hold::count, integer(1))},
                        inlined(&Hold::match, messages()))),
      kind("release", only(&Release::name, name())),
      kind("drop",
           Record<Drop>({field("count", &Drop::count, integer(1))}, inlined(&Drop::match, messages()))),
      kind("elect", Record<Elect>({required("partition", &Elect::partition, partition()),
                                   field("type", &Elect::type, choice<Elect::Type>({"preferred", "unclean"})),
                                   field("wait", &Elect::wait, boolean())})),
      kind("delete-records",
           Record<DeleteRecords>({required("partition", &DeleteRecords::partition, partition()),
                                  required("before", &DeleteRecords::before, integer(-1)),
                                  field("wait", &DeleteRecords::wait, boolean())})),
      kind("create-topic", create_topic()),
      kind("delete-topic", Record<DeleteTopic>({shorthand(required("name", &DeleteTopic::name, name())),
                                                field("wait", &DeleteTopic::wait, boolean())})),
      kind("reassign", reassign_record()),
      kind("alter-config", alter_config_record()),
      kind("add-partitions", add_partitions_record()),
      kind("rolling-restart", rolling_restart_record()),
      kind("when", when()),
      kind("repeat", Record<Repeat>({required("times", &Repeat::times, integer(0, limits::steps)),
                                     required("do", &Repeat::steps, steps())})),
      kind("parallel", only(&Parallel::branches, not_empty(list_of(steps())))),
      kind("say", only(&Say::text, free_text())),
  };
  return kinds;
}

const StepKind& kind_of(const Action& action) {
  return *std::ranges::find(step_kinds(), action.index(), &StepKind::index);
}

const StepKind* find_kind(std::string_view key) {
  const auto found = std::ranges::find(step_kinds(), key, &StepKind::name);
  return found == step_kinds().end() ? nullptr : &*found;
}

[[noreturn]] void refuse_step(std::string_view key) {
  if (std::ranges::find(unsupported_steps, key) != unsupported_steps.end()) {
    refuse_unsupported(fmt::format("the step '{}' is", key));
  }
  Keys names;
  for (const StepKind& each : step_kinds()) names.push_back(each.name);
  refuse_word("step", key, names);
}

const Value& action_entry(const Value& value) {
  if (!value.is_map())
    throw PlanError("a step is an action, a colon, a space and its value, as in '- kill: 1'");
  const Value* action = nullptr;
  for (const Value& entry : value.items) {
    if (entry.key == as_key) continue;
    inside(entry.key, [&] {
      if (action != nullptr) {
        throw PlanError(
            fmt::format("a step has one action: start a new step with '- ', or put {} inside '{}: {{...}}'",
                        in_quotes(entry.key), action->key));
      }
      if (find_kind(entry.key) == nullptr) refuse_step(entry.key);
    });
    action = &entry;
  }
  if (action == nullptr) throw PlanError("this step has no action");
  return *action;
}

// `as` may stand beside the action or inside it.
Step read_step(const Value& value) {
  const Value& entry = action_entry(value);
  Step result;
  result.line.number = std::max(value.line, 0);
  result.action = inside(entry.key, [&] { return find_kind(entry.key)->read(entry, {as_key}); });
  for (const Value* remember : {value.find(as_key), entry.find(as_key)}) {
    if (remember == nullptr) continue;
    if (!result.as.empty()) throw PlanError("'as' is given twice");
    result.as = inside(as_key, [&] { return name().read(*remember); });
  }
  return result;
}

Value write_step(const Step& written) {
  const StepKind& its_kind = kind_of(written.action);
  Value map = Value::of(Value::Kind::map);
  map.add(its_kind.name, its_kind.write(written.action));
  if (!written.as.empty()) map.add(as_key, Value::of(written.as));
  return map;
}

}  // namespace

Codec<Step> step() { return {read_step, write_step}; }

std::string_view step_name(const Action& action) { return kind_of(action).name; }

}  // namespace ksim::plan::schema

namespace ksim::plan {

std::string to_string(const Step& step) {
  const std::string map = emit_line(schema::write_step(step));
  return map.substr(1, map.size() - 2);
}

}  // namespace ksim::plan
