#include "broker/controller/kraft/kraft_link.hpp"

#include <utility>

#include "broker/controller/kraft/link/broker_lifecycle.hpp"
#include "broker/controller/kraft/link/directory_assigner.hpp"
#include "broker/controller/kraft/link/forwarder.hpp"
#include "broker/controller/kraft/metadata_loader.hpp"
#include "broker/controller/kraft/node_files.hpp"
#include "broker/controller/link/isr_sender.hpp"
#include "broker/controller/link/producer_id_source.hpp"
#include "broker/controller/refusals.hpp"

namespace ksim {
namespace {

using State = BrokerLifecycle::State;

constexpr sim::Duration controlled_shutdown_timeout = std::chrono::minutes(5);

// What a real broker has left to do once it has applied its first metadata. This decides a race: whether the
// controller hears of a wiped broker's new directory before it unfences that broker, as it mostly does.
constexpr sim::Duration min_start_up_work = std::chrono::milliseconds(50);
constexpr sim::Duration max_start_up_work = std::chrono::milliseconds(300);

/// Wires the link's parts together, and takes committed metadata to the listener.
class KraftLink final : public CoordinatorLink, private MetadataLoader::Applier, private RaftListener {
 public:
  KraftLink(sim::Process& process, sim::Network& network, sim::Disk& disk, const KraftLinkOptions& options,
            CoordinatorListener& listener)
      : context_{process, network, options.controllers, options.id, options.config},
        listener_(listener),
        changed_(process),
        committed_(process),
        log_(process, disk, context_.config),
        loader_(log_, context_.config, *this),
        quorum_(network, log_, context_.config, context_.id, context_.voters, *this),
        lifecycle_(context_, quorum_, options.rack, changed_),
        isr_channel_(context_, quorum_, "alter-partition", sim::forever),
        isr_sender_(process, listener,
                    [this](AlterPartitionRequest request) {
                      request.broker_id = context_.id;
                      request.broker_epoch = lifecycle_.epoch();
                      return isr_channel_.call(request, context_.process.now());
                    }),
        assigner_(context_, quorum_, loader_.image()),
        forwarder_(context_, quorum_),
        producer_ids_(process, [this](Completion<AllocateProducerIdsRequest> done) {
          forwarder_.send(AllocateProducerIdsRequest{context_.id, lifecycle_.epoch()}, std::move(done));
        }) {}

  void start(BrokerEpoch previous_epoch) override {
    log_.spawn([this, previous_epoch] {
      log_.disk().access();
      context_.directory =
          load_directory_id(log_.disk().root(), context_.id, context_.process.random("directory-id"));
      log_.open();
      log_.spawn([this] {
        quorum_.recover(context_.directory);
        quorum_.run();
      });
      log_.spawn([this] { publish_until_stopped(); });
      lifecycle_.run(previous_epoch);
    });
  }

  bool wait_until_caught_up() override {
    changed_.wait([this] { return reached(State::recovering); });
    committed_.notify();
    changed_.wait([this] { return published_ || reached(State::stopped); });
    sim::Random random = context_.process.random("start-up");
    changed_.wait_until(first_published_at_ + random.between(min_start_up_work, max_start_up_work),
                        [this] { return reached(State::stopped); });
    return !reached(State::stopped);
  }

  void ready_to_unfence() override { lifecycle_.ready_to_unfence(); }

  bool wait_until_unfenced() override {
    changed_.wait([this] { return reached(State::running); });
    return lifecycle_.state() == State::running;
  }

  void controlled_shutdown() override {
    lifecycle_.begin_controlled_shutdown();
    changed_.wait_until(context_.process.now() + controlled_shutdown_timeout,
                        [this] { return reached(State::stopped); });
  }

  void shut_down() override {
    shut_down_ = true;
    lifecycle_.stop();
    quorum_.begin_shutdown();
    isr_sender_.stop();
    isr_channel_.stop();
    assigner_.stop();
    forwarder_.stop();
    changed_.wait([this] { return !publishing_; });
    if (log_.is_open()) log_.close();
  }

  const MetadataImage& image() const override { return loader_.image(); }
  BrokerEpoch broker_epoch() const override { return lifecycle_.epoch(); }

  bool propose_isr(IsrProposal proposal) override { return isr_sender_.propose(std::move(proposal)); }
  std::optional<ProducerId> next_producer_id() override { return producer_ids_.next(); }

  void forward(CreateTopicsRequest request, Completion<CreateTopicsRequest> done) override {
    relay(std::move(request), std::move(done));
  }
  void forward(DeleteTopicsRequest request, Completion<DeleteTopicsRequest> done) override {
    relay(std::move(request), std::move(done));
  }
  void forward(ElectLeadersRequest request, Completion<ElectLeadersRequest> done) override {
    relay(std::move(request), std::move(done));
  }
  void forward(CreatePartitionsRequest request, Completion<CreatePartitionsRequest> done) override {
    relay(std::move(request), std::move(done));
  }
  void forward(IncrementalAlterConfigsRequest request,
               Completion<IncrementalAlterConfigsRequest> done) override {
    relay(std::move(request), std::move(done));
  }
  void forward(AlterPartitionReassignmentsRequest request,
               Completion<AlterPartitionReassignmentsRequest> done) override {
    relay(std::move(request), std::move(done));
  }
  void forward(ListPartitionReassignmentsRequest request,
               Completion<ListPartitionReassignmentsRequest> done) override {
    relay(std::move(request), std::move(done));
  }

 private:
  bool reached(State state) const { return lifecycle_.state() >= state; }

  template <class Request>
  void relay(Request request, Completion<Request> done) {
    auto complete = [finish = std::move(done),
                     failure = refusal_of(request, ErrorCode::request_timed_out)](auto response) {
      finish(response != nullptr ? std::move(response) : make_packet(failure));
    };
    forwarder_.send(std::move(request), std::move(complete));
  }

  // Most commits are no-op records, for which the publishing fiber need not wake.
  void on_commit() override {
    if (!committed_.has_waiters()) return;
    if (published_ && !shut_down_) {
      loader_.catch_up();
      if (delta_.empty()) return lifecycle_.set_applied_offset(image().offset());
    }
    committed_.notify_one_now();
  }

  // A record that does not fit is skipped, as in Kafka. Only a controller that lost its log writes one.
  void apply(MetadataImage& image, const MetadataRecord& record, Offset /*offset*/) override {
    image.apply(record, &delta_);
  }

  void replace(MetadataImage& image, MetadataImage snapshot) override {
    image.replace(std::move(snapshot), delta_);
  }

  bool may_publish() const {
    return context_.config.has.roles_before_registration || reached(State::recovering);
  }

  void publish_until_stopped() {
    for (;;) {
      committed_.wait([this] {
        return quorum_.has_caught_up() && (loader_.behind() || (may_publish() && !delta_.empty()));
      });
      if (shut_down_) return;
      loader_.catch_up();
      if (!published_) {
        // Recovering the logs must not hold up the heartbeats' report that the broker has caught up.
        lifecycle_.set_applied_offset(image().offset());
        // Whatever came and went before this start was never the listener's.
        image().normalise(delta_);
        delta_.deleted_topics.clear();
      }
      if (may_publish() && (!published_ || !delta_.empty())) publish();
      lifecycle_.set_applied_offset(image().offset());
    }
  }

  void publish() {
    MetadataDelta delta = std::exchange(delta_, {});
    image().normalise(delta);
    publishing_ = true;
    listener_.on_metadata(image(), delta);
    publishing_ = false;
    if (!std::exchange(published_, true)) first_published_at_ = context_.process.now();
    assigner_.check(delta.partitions);
    changed_.notify();
  }

  LinkContext context_;
  CoordinatorListener& listener_;
  sim::Signal changed_;
  sim::Signal committed_;
  MetadataLog log_;
  MetadataLoader loader_;
  RaftNode quorum_;
  BrokerLifecycle lifecycle_;
  ControllerChannel isr_channel_;
  IsrSender isr_sender_;
  DirectoryAssigner assigner_;
  Forwarder forwarder_;
  ProducerIdSource producer_ids_;
  MetadataDelta delta_;
  sim::Time first_published_at_;
  bool published_ = false;
  bool publishing_ = false;
  bool shut_down_ = false;
};

}  // namespace

std::unique_ptr<CoordinatorLink> make_kraft_link(sim::Process& process, sim::Network& network,
                                                 sim::Disk& disk, const KraftLinkOptions& options,
                                                 CoordinatorListener& listener) {
  return std::make_unique<KraftLink>(process, network, disk, options, listener);
}

}  // namespace ksim
