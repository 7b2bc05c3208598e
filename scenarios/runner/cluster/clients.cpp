#include "scenarios/runner/cluster/clients.hpp"

#include <deque>
#include <utility>

#include "scenarios/runner/cluster/generated_records.hpp"

namespace ksim::runner {
namespace {

std::optional<std::string_view> view_of(const plan::NullableText& text) {
  return text ? std::optional<std::string_view>(*text) : std::nullopt;
}

std::vector<RecordHeader> headers_of(const plan::Produce& step) {
  std::vector<RecordHeader> headers;
  headers.reserve(step.headers.size());
  for (const plan::Header& header : step.headers) headers.push_back({header.name, view_of(header.value)});
  return headers;
}

}  // namespace

ProducerNode::ProducerNode(const Surroundings& surroundings, sim::Host& host, const plan::Producer& plan,
                           ProducerConfig config, std::vector<sim::HostId> bootstrap)
    : Node(surroundings, host, plan.name),
      plan_(plan),
      config_(std::move(config)),
      bootstrap_(std::move(bootstrap)),
      steady_load_(plan.rate.has_value()) {
  host.simulation().on_process_exit([this](const sim::Process& process) {
    if (&process == producer_process_) died_unsealed_ += producer_->unsealed();
  });
}

std::int64_t ProducerNode::never_sealed() const {
  return died_unsealed_ +
         (process() != nullptr && process() == producer_process_ ? producer_->unsealed() : 0);
}

std::int64_t ProducerNode::unfinished() const {
  return process() != nullptr && process() == producer_process_ ? producer_->unfinished() : 0;
}

void ProducerNode::run(sim::Process& process) {
  producer_ = &process.make<Producer>(process, network(), config_, bootstrap_);
  producer_process_ = &process;
  if (!steady_load_) return;
  auto& load = process.make<SteadyLoad>(plan_, process.now(), next_number_);
  producer_->send_from(producer_->topic(plan_.topic), load);
}

void ProducerNode::shut_down(sim::Process& process) {
  producer_->close();
  process.exit();
}

void ProducerNode::end_steady_load() {
  if (!std::exchange(steady_load_, false) || process() == nullptr) return;
  process()->spawn([this] { producer_->stop_source(); });
}

std::shared_ptr<const Errand> ProducerNode::produce(const plan::Produce& step) {
  return begin_errand([this, &step](Errand& errand) { send_records(step, errand); });
}

void ProducerNode::send_records(const plan::Produce& step, Errand& errand) {
  const Producer::Topic topic = producer_->topic(topic_of(step));
  const std::vector<RecordHeader> headers = headers_of(step);
  GeneratedRecords generated(plan_);
  std::deque<Delivery> awaited;
  const auto await_oldest = [&] {
    producer_->wait(awaited.front());
    awaited.pop_front();
    ++errand.progress;
  };

  for (std::int64_t sent = 0; sent < step.records() && !stopping(); ++sent) {
    ProducerRecord record = generated.record(next_number_++);
    if (step.key) record.key = view_of(*step.key);
    if (!step.values.empty()) record.value = view_of(step.values[sent % std::ssize(step.values)]);
    record.partition = step.partition.value_or(-1);
    record.headers = headers;
    awaited.push_back(producer_->send_tracked(topic, record));
    while (!awaited.empty() && (!step.burst || awaited.front()->has_value())) await_oldest();
  }
  while (!awaited.empty()) await_oldest();
}

ConsumerNode::ConsumerNode(const Surroundings& surroundings, sim::Host& host, const plan::Consumer& plan,
                           ConsumerConfig config, std::vector<sim::HostId> bootstrap)
    : Node(surroundings, host, plan.name),
      plan_(plan),
      config_(std::move(config)),
      bootstrap_(std::move(bootstrap)) {}

std::vector<ConsumerFailure> ConsumerNode::failures() const {
  if (process() == nullptr || process() != consumer_process_) return {};
  return consumer_->failures();
}

void ConsumerNode::run(sim::Process& process) {
  consumer_ = &process.make<Consumer>(process, network(), config_, bootstrap_, plan_.topics);
  consumer_process_ = &process;
  while (!stopping()) consumer_->poll();
  consumer_->close();
  process.exit();
}

void ConsumerNode::shut_down(sim::Process& /*process*/) { consumer_->wakeup(); }

AdminNode::AdminNode(const Surroundings& surroundings, sim::Host& host, AdminConfig config,
                     std::vector<sim::HostId> bootstrap)
    : Node(surroundings, host, "the admin client"),
      config_(std::move(config)),
      bootstrap_(std::move(bootstrap)) {}

std::shared_ptr<const Errand> AdminNode::call(std::function<void(Admin&)> request) {
  return begin_errand([this, request = std::move(request)](Errand& /*errand*/) { request(*admin_); });
}

void AdminNode::run(sim::Process& process) {
  admin_ = &process.make<Admin>(process, network(), config_, bootstrap_);
  reassignment_tool_ = &process.make<ReassignmentTool>(process, *admin_);
}

void AdminNode::shut_down(sim::Process& process) { process.exit(); }

}  // namespace ksim::runner
