#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <tuple>

#include "broker/protocol/errors.hpp"
#include "broker/releases/spelling.hpp"
#include "scenarios/plan/document/emitter.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/units.hpp"
#include "scenarios/plan/vocabulary.hpp"

namespace ksim::plan::schema {
namespace {

bool is_word(const Value& value, std::string_view word) {
  return value.is_text() && same_letters(value.text, word);
}

template <class T>
Codec<std::optional<T>> or_any(const Codec<T>& codec) {
  return {[codec](const Value& value) {
            return is_word(value, "any") ? std::nullopt : std::optional<T>(codec.read(value));
          },
          [codec](const std::optional<T>& object) { return codec.write(*object); }};
}

using Leader = std::variant<Range, Node>;

Codec<Leader> leader() {
  return {[](const Value& value) -> Leader {
            if (value.kind == Value::Kind::null || is_word(value, "none")) return no_leader;
            if (value.is_text() && value.text == "-1") throw PlanError("write 'none' for no leader");
            const std::string& text = text_of(value);
            if (is_word(value, "any") || text.find_first_of("0123456789<>.") == 0) return parse_range(text);
            return Node::parse(text);
          },
          [](const Leader& who) {
            if (const auto* ids = std::get_if<Range>(&who))
              return Value::of(*ids == no_leader ? "none" : to_string(*ids));
            const Node& selected = std::get<Node>(who);
            return Value::of((selected.kind == Node::Kind::broker ? "broker-" : "") + to_string(selected));
          }};
}

Codec<Nodes> quorum_leader() {
  return {[](const Value& value) {
            if (value.kind == Value::Kind::null || is_word(value, "none")) return Nodes();
            return is_word(value, "any") ? Nodes{"controllers"} : nodes().read(value);
          },
          [](const Nodes& leaders) { return leaders.empty() ? Value::of("none") : nodes().write(leaders); }};
}

Record<PartitionCondition> partition_record() {
  using P = PartitionCondition;
  using R = ReplicaCondition;
  const Record<R> replica({field("log_start", &R::log_start, range()), field("hw", &R::hw, range()),
                           field("leo", &R::leo, range())});
  return Record<P>({
      required("partition", &P::partition, partition()),
      field("view", &P::view, node()),
      field("leader", &P::leader, leader()),
      field("leader_epoch", &P::leader_epoch, range()),
      field("ar", &P::ar, or_any(broker_ids())),
      field("isr", &P::isr, or_any(broker_ids())),
      field("osr", &P::osr, or_any(broker_ids())),
      field("elr", &P::elr, or_any(broker_ids())),
      field("adding", &P::adding, or_any(broker_ids())),
      field("removing", &P::removing, or_any(broker_ids())),
      field("log_start", &P::log_start, range()),
      field("lw", &P::lw, range()),
      field("lso", &P::lso, range()),
      field("hw", &P::hw, range()),
      field("leo", &P::leo, range()),
      field("replicas", &P::replicas, map_of(broker_id(), replica.codec())),
  });
}

// In the order of Condition's alternatives. The first key of each names its subject.
const auto& condition_records() {
  using B = BrokerCondition;
  using C = ConsumerCondition;
  using Q = QuorumCondition;
  using V = ControllerCondition;
  static constexpr std::array<std::string_view, 1> quorums{"kraft"};
  static const std::tuple records{
      partition_record(),
      Record<B>({
          required("broker", &B::broker, nodes()),
          field("view", &B::view, node()),
          field("running", &B::running, or_any(boolean())),
          field("fenced", &B::fenced, or_any(boolean())),
          field("epoch", &B::epoch, range()),
      }),
      Record<Q>({
          required("quorum", &Q::quorum, one_of("quorum", quorums)),
          field("leader", &Q::leader, quorum_leader()),
          field("epoch", &Q::epoch, range()),
          field("hw", &Q::hw, range()),
      }),
      Record<V>({
          required("controller", &V::controller, nodes()),
          field("running", &V::running, or_any(boolean())),
          field("state", &V::state, one_or_list_of(one_of("state", quorum_states()))),
          field("leader", &V::leader, quorum_leader()),
          field("epoch", &V::epoch, range()),
          field("hw", &V::hw, range()),
          field("leo", &V::leo, range()),
      }),
      Record<C>({
          required("consumer", &C::consumer, name()),
          field("read", &C::read, range()),
          field("reread", &C::reread, range()),
          field("skipped", &C::skipped, range()),
          field("vanished", &C::vanished, range()),
          field("assigned", &C::assigned, or_any(one_or_list_of(partition()))),
      }),
      Record<HeldCondition>({required("held", &HeldCondition::held, name())}),
  };
  return records;
}

Codec<std::string> error_code() {
  return checked(name(), [](const std::string& text) {
    if (error_by_name(text)) return;
    Keys names;
    for (int16_t code = 1; code < 200; ++code) names.push_back(error_name(static_cast<ErrorCode>(code)));
    refuse_word("Kafka error", text, names);
  });
}

}  // namespace

Condition read_condition(const Value& value, const Keys& others) {
  if (value.find("group") != nullptr) refuse_unsupported("consumer groups are");
  std::optional<Condition> found;
  Keys subjects;
  Keys every_key = others;
  const auto consider = [&](const auto& record) {
    subjects.push_back(record.keys().front());
    every_key = record.keys(std::move(every_key));
    if (!found && value.find(subjects.back()) != nullptr) found = record.read(value, others);
  };
  std::apply([&](const auto&... record) { (consider(record), ...); }, condition_records());
  if (found) return std::move(*found);
  require_known_keys(value, every_key);
  throw PlanError(fmt::format("a condition needs a subject, one of: {}", fmt::join(subjects, ", ")));
}

Value write_condition(const Condition& condition) {
  return std::visit(
      []<class Kind>(const Kind& kind) { return std::get<Record<Kind>>(condition_records()).write(kind); },
      condition);
}

Codec<Condition> condition() {
  return {[](const Value& value) { return read_condition(value, {}); }, write_condition};
}

const Record<Expectation>& expectation_record() {
  using E = Expectation;
  static const Record<E> record({
      field("sent", &E::sent, range()),
      field("acked", &E::acked, range()),
      field("failed", &E::failed, range()),
      field("unknown", &E::unknown, range()),
      field("lost", &E::lost, range()),
      field("unavailable", &E::unavailable, range()),
      field("duplicated", &E::duplicated, range()),
      field("reordered", &E::reordered, range()),
      field("errors", &E::errors, or_any(map_of(error_code(), range()))),
      field("state", &E::state, one_or_list_of(condition())),
      field("violations", &E::violations, one_or_list_of(one_of("check", check_names()))),
  });
  return record;
}

}  // namespace ksim::plan::schema

namespace ksim::plan {

std::string to_string(const Condition& condition) { return emit_line(schema::write_condition(condition)); }

}  // namespace ksim::plan
