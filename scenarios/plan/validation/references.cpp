#include "scenarios/plan/validation/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "broker/releases/features.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/software.hpp"
#include "scenarios/plan/validation/directory.hpp"
#include "scenarios/plan/validation/operations.hpp"
#include "scenarios/plan/validation/placing.hpp"
#include "scenarios/plan/validation/releases.hpp"
#include "scenarios/plan/walk.hpp"

// The keys that this file passes to inside() only lead an error to its line.
namespace ksim::plan {
namespace {

class Validator {
 public:
  explicit Validator(const Plan& plan) : plan_(plan), names_(plan), operations_(plan, names_) {}

  void check_all() {
    inside("cluster", [&] {
      defaults_ =
          inside_config([&] { return make_broker_config(plan_.cluster.config, operations_.oldest()); });
      inside_each("brokers", plan_.cluster.brokers,
                  [&](const Broker& broker) { inside_config([&] { names_.add_broker(broker); }); });
      inside("brokers", [&] {
        require(!std::ranges::all_of(plan_.cluster.brokers, &Broker::spare), "every broker is a spare");
      });
    });
    std::set<std::string> topics;
    inside_named("topics", plan_.topics, [&](const Topic& topic) {
      require(topics.insert(topic.name).second, "this topic is listed twice");
      add_topic(topic);
      inside_each("replicas", topic.replicas, [&](const BrokerIds& replicas) {
        for (const int32_t id : replicas)
          require(!names_.is_spare(id), "a spare broker has no replicas until it is started");
      });
    });
    // A condition or a client may name a topic or a hold that a later step makes.
    inside("steps", [&] { declare(plan_.steps); });
    inside_named("producers", plan_.producers, [&](const Producer& producer) { add_producer(producer); });
    inside_named("consumers", plan_.consumers, [&](const Consumer& consumer) { add_consumer(consumer); });
    inside(admin_name, [&] { check_client_config(plan_.admin); });
    inside("steps", [&] { check_steps(plan_.steps); });
    inside("expect",
           [&] { inside_each("state", plan_.expect.state, [&](const Condition& each) { check(each); }); });
  }

 private:
  void add_topic(const Topic& topic) {
    require(topic.replicas.empty() || (!topic.partitions && !topic.replication_factor),
            "give either 'replicas', or 'partitions' and 'replication-factor'");
    inside_each("replicas", topic.replicas, [&](const BrokerIds& replicas) {
      require(replicas.size() == topic.replicas[0].size(),
              "Kafka gives every partition of a new topic the same number of replicas");
      for (const int32_t id : replicas) names_.check_broker(id);
    });
    inside_config([&] { check_topic_settings(defaults_, topic.config); });
    names_.add_topic(topic, defaults_);
  }

  void check_feature(const Feature& feature) const { plan::check_feature(feature, operations_.oldest()); }

  template <class Client>
  void check_client_config(const Client& client) {
    inside_config([&] {
      for (const std::string& host : config_of(plan_, client).bootstrap_servers) {
        inside("bootstrap.servers", [&] { names_.check_nodes({Node::parse(host)}, role::broker); });
      }
    });
  }

  void add_producer(const Producer& producer) {
    names_.add_client(producer.name);
    require(!producer.rate || !producer.topic.empty(), "a producer with a 'rate' needs a 'topic'");
    if (!producer.topic.empty()) inside("topic", [&] { names_.check_topic(producer.topic); });
    check_client_config(producer);
    const ProducerConfig config = config_of(plan_, producer);
    inside("config", [&] {
      if (config.enable_idempotence)
        inside("enable.idempotence", [&] { check_feature(features::idempotence); });
      if (config.compression_type == Compression::zstd)
        inside("compression.type", [&] { check_feature(features::zstd); });
    });
  }

  void add_consumer(const Consumer& consumer) {
    names_.add_client(consumer.name);
    std::set<std::string> topics;
    inside_each("topics", consumer.topics, [&](const std::string& topic) {
      names_.check_topic(topic);
      require(topics.insert(topic).second, "this topic is listed twice");
    });
    check_client_config(consumer);
  }

  template <class Work>
  static void inside_steps(const Steps& steps, const Work& work) {
    for (size_t position = 0; position < steps.size(); ++position) {
      const Step& step = steps[position];
      inside(std::to_string(position), [&] { inside(schema::step_name(step.action), [&] { work(step); }); });
    }
  }

  template <class Work>
  static void inside_nested(const Step& step, const Work& work) {
    const std::span<const Steps> lists = nested_steps(step.action);
    for (size_t position = 0; position < lists.size(); ++position) {
      inside(std::holds_alternative<Parallel>(step.action) ? std::to_string(position) : "do",
             [&] { work(lists[position]); });
    }
  }

  // Returns how many steps may run.
  int64_t declare(const Steps& steps, size_t depth = 0) {
    if (depth > limits::step_nesting)
      throw PlanError(fmt::format("steps are nested more than {} deep", limits::step_nesting));
    int64_t total = 0;
    inside_steps(steps, [&](const Step& step) {
      int64_t times = 1;
      if (const auto* create = std::get_if<CreateTopic>(&step.action)) add_topic(create->topic);
      if (const auto* add = std::get_if<AddPartitions>(&step.action))
        inside("topic", [&] { names_.add_partitions(add->topic, add->partitions); });
      if (const auto* hold = std::get_if<Hold>(&step.action)) names_.add_hold(hold->name);
      if (const auto* repeat = std::get_if<Repeat>(&step.action)) times = repeat->times;
      if (const auto* when = std::get_if<When>(&step.action)) times = when->count;
      ++total;
      inside_nested(step, [&](const Steps& nested) { total += times * declare(nested, depth + 1); });
      if (total > limits::steps)
        throw PlanError(fmt::format("more than the limit of {} steps, counting repeats", limits::steps));
    });
    return total;
  }

  void check_steps(const Steps& steps) {
    inside_steps(steps, [&](const Step& step) {
      std::visit([&](const auto& action) { check(action); }, step.action);
      const auto* when = std::get_if<When>(&step.action);
      const auto* event = when == nullptr ? nullptr : std::get_if<EventMatcher>(&when->trigger);
      const Nodes* subject = event != nullptr ? &event->node : subject_of(step.action);
      Roles roles = subject == nullptr ? 0 : names_.check_nodes(*subject, role::any);
      if (event != nullptr && roles == 0) roles = role::any;
      if (!step.as.empty()) {
        require(roles != 0, "'as' remembers a step's node, and this step has none");
        names_.remember(step.as, roles);
      }
      const Roles outer = event != nullptr ? names_.exchange_self(roles) : 0;
      inside_nested(step, [&](const Steps& nested) { check_steps(nested); });
      if (event != nullptr) names_.exchange_self(outer);
    });
  }

  void check_nodes(std::string_view key, const Nodes& nodes, Roles allowed = role::any) const {
    inside(key, [&] { names_.check_nodes(nodes, allowed); });
  }

  void check_partition(const std::optional<PartitionName>& partition) const {
    if (partition) inside("partition", [&] { names_.check_partition(*partition); });
  }

  void check_view(const std::optional<Node>& view) const {
    if (!view) return;
    require(view->kind != Node::Kind::brokers && view->kind != Node::Kind::rack, "'view' is one broker");
    check_nodes("view", {*view}, role::broker);
  }

  void check(const Condition& condition) const {
    std::visit([&](const auto& kind) { check(kind); }, condition);
  }

  void check(const PartitionCondition& condition) const {
    check_partition(condition.partition);
    check_view(condition.view);
    if (condition.leader) {
      const auto* ids = std::get_if<Range>(&*condition.leader);
      if (ids == nullptr) {
        check_nodes("leader", {std::get<Node>(*condition.leader)}, role::broker);
      } else if (ids->min == ids->max && *ids != no_leader) {
        require(ids->min <= limits::broker_id, "no broker has this id");
        check_nodes("leader", {Node(static_cast<int32_t>(ids->min))});
      }
    }
    for (const auto* list : {&condition.ar, &condition.isr, &condition.osr, &condition.elr, &condition.adding,
                             &condition.removing}) {
      for (const int32_t id : list->value_or(BrokerIds{})) names_.check_broker(id);
    }
    for (const auto& replica : condition.replicas)
      inside("replicas", [&] { names_.check_broker(replica.first); });
  }

  void check(const BrokerCondition& condition) const {
    check_nodes("broker", condition.broker, role::broker);
    check_view(condition.view);
  }

  void check(const QuorumCondition& condition) const {
    require(coordinator_of(plan_) == CoordinatorMode::kraft,
            "this condition is about the KRaft quorum, and the coordinator is ZooKeeper");
    if (condition.leader) check_nodes("leader", *condition.leader, role::controller);
  }

  void check(const ControllerCondition& condition) const {
    check(QuorumCondition{.leader = condition.leader});
    check_nodes("controller", condition.controller, role::controller);
  }

  void check(const ConsumerCondition& condition) const {
    names_.check_consumer(condition.consumer);
    if (condition.assigned) {
      inside_each("assigned", *condition.assigned,
                  [&](const PartitionName& each) { names_.check_partition(each); });
    }
  }

  void check(const HeldCondition& condition) const { names_.check_hold(condition.held); }

  void check(const Produce& step) const {
    const Producer& producer = *inside("by", [&] { return &names_.producer(step.by); });
    const std::string topic = step.topic.value_or(producer.topic);
    require(!topic.empty(), "neither this step nor its producer names a 'topic'");
    inside("topic", [&] { names_.check_topic(topic); });
    if (step.partition) check_partition(PartitionName(topic, *step.partition));
    require(step.records() >= std::ssize(step.values), "'count' is less than the number of 'values'");
    if (!step.headers.empty()) inside("headers", [&] { check_feature(features::headers); });
  }

  void check(const Until& step) const { check(step.condition); }

  template <Claim claim>
  void check(const ClaimStep<claim>& step) const {
    check(step.condition);
  }

  template <Verb verb>
  void check(const NodeStep<verb>& step) const {
    check_nodes("node", step.node,
                verb == Verb::isolate ? role::any
                : verb == Verb::flush ? role::server
                                      : role::process);
  }

  void check(const PowerLoss& step) const { check_nodes("node", step.node, role::process); }
  void check(const Skew& step) const { check_nodes("node", step.node, role::process); }

  void check(const Damage& step) const {
    check_nodes("node", step.node, role::broker);
    check_partition(step.partition);
    const bool of_partition = step.file <= Damage::File::leader_epoch_checkpoint;
    require(step.partition || !of_partition, "the key 'partition' is missing");
    require(!step.partition || of_partition,
            "this file belongs to the whole log directory; leave out 'partition'");
    require(!step.segment || step.file <= Damage::File::producer_snapshot,
            "this file belongs to no 'segment'");
    require(int{step.cut_bytes.has_value()} + int{step.flip_byte.has_value()} + int{step.remove} == 1,
            "give exactly one of 'cut-bytes', 'flip-byte' and 'remove'");
    require(step.bit == 0 || step.flip_byte, "'bit' goes with 'flip-byte'");
  }

  void check(const Disk& step) const {
    check_nodes("node", step.node, role::server);
    require(step != Disk{.node = step.node},
            "say what changes: latency, fsync, writeback, capacity, stalled, full or failing");
  }

  template <class Sides>
    requires requires(Sides step) { step.a; }
  void check(const Sides& step) const {
    check_nodes("a", step.a);
    check_nodes("b", step.b);
    require(step.a != step.b || step.a.size() != 1 || step.a[0].kind != Node::Kind::broker,
            "'a' and 'b' are the same broker");
    if constexpr (std::is_same_v<Sides, Link>)
      require(step.latency || step.bandwidth, "give 'latency' or 'bandwidth'");
  }

  void check(const MessageMatcher& match) const {
    check_nodes("from", match.from);
    check_nodes("to", match.to);
    check_partition(match.partition);
  }

  void check(const EventMatcher& match) const {
    check_nodes("node", match.node);
    check_partition(match.partition);
  }

  void check(const Hold& step) const { check(step.match); }
  void check(const Drop& step) const { check(step.match); }
  void check(const Release& step) const { names_.check_hold(step.name); }
  void check(const DeleteTopic& step) const { names_.check_topic(step.name); }

  void check(const Elect& step) const {
    check_partition(step.partition);
    check_feature(step.type == Elect::Type::unclean ? features::requested_unclean_election
                                                    : features::requested_election);
  }

  void check(const DeleteRecords& step) const {
    check_partition(step.partition);
    check_feature(features::delete_records);
  }

  void check(const Reassign& step) const { operations_.check(step); }
  void check(const AlterConfig& step) const { operations_.check(step); }
  void check(const AddPartitions& step) const { operations_.check(step); }
  void check(const RollingRestart& step) { operations_.check(step); }

  void check(const When& step) const {
    std::visit([&](const auto& trigger) { check(trigger); }, step.trigger);
  }

  // These refer to nothing, or declare() has seen to them.
  void check(const Wait&) const {}
  void check(const At&) const {}
  void check(const Say&) const {}
  void check(const CreateTopic&) const {}
  void check(const Repeat&) const {}
  void check(const Parallel&) const {}

  const Plan& plan_;
  Directory names_;
  OperationValidator operations_;
  BrokerConfig defaults_;
};

}  // namespace

void check_references(const Plan& plan) {
  check_releases(plan);
  Validator(plan).check_all();
}

}  // namespace ksim::plan
