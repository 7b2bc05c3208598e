#include "broker/controller/kraft/controller.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/kraft/active_controller.hpp"
#include "broker/controller/kraft/node_files.hpp"
#include "broker/controller/kraft/raft/raft_node.hpp"

namespace ksim {
namespace {

/// A voter's process. It replays what commits, and is the active controller from its first commit as the
/// quorum's leader until it loses that role.
class KraftController final : public Controller, private RaftListener {
 public:
  KraftController(sim::Process& process, sim::Network& network, sim::Disk& disk, ControllerOptions options)
      : process_(process),
        options_(std::move(options)),
        config_(options_.config),
        random_(process.random("controller")),
        log_(process, disk, config_),
        raft_(network, log_, config_, options_.id, options_.voters, *this),
        announcer_(process, config_, *options_.notes),
        committed_(log_, config_, announcer_),
        server_(process, network, {config_.num_io_threads, config_.connections_max_idle},
                [this](sim::MessagePtr request, Responder responder) {
                  dispatch(std::move(request), responder);
                }) {
    log_.spawn([this] { run(); });
  }

  void begin_shutdown() override { raft_.begin_shutdown(); }

 private:
  void run() {
    const Uuid directory =
        load_directory_id(log_.disk().root(), options_.id, process_.random("directory-id"));
    log_.open();
    raft_.recover(directory);
    server_.start();
    raft_.run();
    server_.stop();
    active_.reset();
    log_.close();
    process_.exit();
  }

  void dispatch(sim::MessagePtr request, Responder responder) {
    const ApiKey api = envelope_of(*request).api;
    if (RaftNode::serves(api)) return raft_.receive(std::move(request), responder);
    if (api == ApiKey::api_versions) return responder.reply(ActiveController::advertised_apis());
    if (active_ == nullptr) return ActiveController::refuse(*request, responder);
    active_->receive(std::move(request), responder);
  }

  void on_role(QuorumRole role) override {
    if (active_ != nullptr) std::exchange(active_, nullptr)->fail_pending();
    if (role == QuorumRole::leader) announcer_.note_election(log_);
  }

  void on_commit() override {
    QuorumLeader* leader = raft_.leader();
    const bool takes_over = leader != nullptr && active_ == nullptr;
    const bool lost_metadata = takes_over && announcer_.reconcile();
    committed_.catch_up();
    if (takes_over) {
      active_ = ActiveController::make({process_, config_, *leader, announcer_, random_}, committed_.image());
      process_.emit(ControllerActive{leader->epoch(), leader->next_offset(), lost_metadata});
    } else if (active_ != nullptr) {
      active_->on_commit();
    }
  }

  sim::Process& process_;
  ControllerOptions options_;
  const BrokerConfig& config_;
  sim::Random random_;
  MetadataLog log_;
  RaftNode raft_;
  CommitAnnouncer announcer_;
  MetadataLoader committed_;
  std::unique_ptr<ActiveController> active_;
  RpcServer server_;
};

}  // namespace

Controller& start_controller(sim::Process& process, sim::Network& network, sim::Disk& disk,
                             const ControllerOptions& options) {
  KSIM_ASSERT(std::ranges::count(options.voters, options.id, &Voter::id) == 1);
  return process.make<KraftController>(process, network, disk, options);
}

}  // namespace ksim
