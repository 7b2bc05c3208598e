#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "broker/clients/admin.hpp"
#include "broker/clients/consumer.hpp"
#include "broker/clients/producer.hpp"
#include "broker/clients/reassignment_tool.hpp"
#include "scenarios/plan/plan.hpp"
#include "scenarios/runner/cluster/node.hpp"

// The applications around Kafka's clients. The plan that they are given must outlive them.
namespace ksim::runner {

class ProducerNode final : public Node {
 public:
  ProducerNode(const Surroundings& surroundings, sim::Host& host, const plan::Producer& plan,
               ProducerConfig config, std::vector<sim::HostId> bootstrap);

  const ProducerConfig& config() const { return config_; }
  const std::string& topic_of(const plan::Produce& step) const {
    return step.topic ? *step.topic : plan_.topic;
  }
  // Records of the living process that have no outcome yet.
  std::int64_t unfinished() const;
  // Records that never reached a closed batch, in this process or an earlier one.
  std::int64_t never_sealed() const;

  // Done when the last record has an outcome, or the producer closes.
  std::shared_ptr<const Errand> produce(const plan::Produce& step);
  // For good: later processes have no steady load either.
  void end_steady_load();

 private:
  void run(sim::Process& process) override;
  void shut_down(sim::Process& process) override;
  void send_records(const plan::Produce& step, Errand& errand);

  const plan::Producer& plan_;
  ProducerConfig config_;
  std::vector<sim::HostId> bootstrap_;
  Producer* producer_ = nullptr;
  const sim::Process* producer_process_ = nullptr;
  std::int64_t next_number_ = 0;
  std::int64_t died_unsealed_ = 0;
  bool steady_load_;
};

class ConsumerNode final : public Node {
 public:
  ConsumerNode(const Surroundings& surroundings, sim::Host& host, const plan::Consumer& plan,
               ConsumerConfig config, std::vector<sim::HostId> bootstrap);

  const ConsumerConfig& config() const { return config_; }
  const std::vector<std::string>& topics() const { return plan_.topics; }
  // The partitions that the living process can read no further.
  std::vector<ConsumerFailure> failures() const;

 private:
  void run(sim::Process& process) override;
  void shut_down(sim::Process& process) override;

  const plan::Consumer& plan_;
  ConsumerConfig config_;
  std::vector<sim::HostId> bootstrap_;
  Consumer* consumer_ = nullptr;
  const sim::Process* consumer_process_ = nullptr;
};

class AdminNode final : public Node {
 public:
  AdminNode(const Surroundings& surroundings, sim::Host& host, AdminConfig config,
            std::vector<sim::HostId> bootstrap);

  const AdminConfig& config() const { return config_; }

  std::shared_ptr<const Errand> call(std::function<void(Admin&)> request);
  // Only within such a request.
  ReassignmentTool& reassignment_tool() const { return *reassignment_tool_; }

 private:
  void run(sim::Process& process) override;
  void shut_down(sim::Process& process) override;

  AdminConfig config_;
  std::vector<sim::HostId> bootstrap_;
  Admin* admin_ = nullptr;
  ReassignmentTool* reassignment_tool_ = nullptr;
};

}  // namespace ksim::runner
