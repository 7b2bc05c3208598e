#include "broker/clients/admin.hpp"

#include <gmock/gmock.h>

#include "tests/broker/clients/scripted_cluster.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using testing::SizeIs;

struct AdminTest : testing::Test, ScriptedCluster {
  void run_admin(const std::function<void()>& body) {
    admin = &client.make<Admin>(client, network, config, std::vector{host(2)});
    run(body);
  }
  /// `answer` gives the response to each request of this type.
  template <class Request, class Answer>
  void script(Answer answer) {
    scripts[Request::api] = [answer](BrokerId broker, const sim::Message& request, Responder& responder) {
      responder.reply(make_packet<typename Request::Response>(answer(broker, body_of<Request>(request))));
      return true;
    };
  }

  AdminConfig config;
  Admin* admin = nullptr;
};

TEST_F(AdminTest, CreatesTopicsAndRetriesAfterNotController) {
  script<CreateTopicsRequest>([&](BrokerId, const CreateTopicsRequest&) {
    const bool first = arrivals(ApiKey::create_topics).size() == 1;
    return CreateTopicsResponse{
        .topics = {{"old", {}, ErrorCode::topic_already_exists, "It exists."},
                   {"new", {5, 5}, first ? ErrorCode::not_controller : ErrorCode::none}}};
  });
  run_admin([&] {
    const auto results = admin->create_topics(
        {{.name = "new", .replicas = {{BrokerId(2), BrokerId(1)}}, .config = {{"segment.ms", "5"}}},
         {"old", 6, 3}});
    EXPECT_EQ(results[0].error, ErrorCode::none);
    EXPECT_EQ(results[0].topic_id, (Uuid{5, 5}));
    EXPECT_EQ(results[1].error, ErrorCode::topic_already_exists);
    EXPECT_EQ(results[1].message, "It exists.");
  });
  const auto sent = requests<CreateTopicsRequest>();
  ASSERT_THAT(sent, SizeIs(2));
  EXPECT_EQ(sent[1].topics[0].assignments.at(0).broker_ids, (BrokerList{BrokerId(2), BrokerId(1)}));
  EXPECT_EQ(sent[1].topics[0].configs.at(0).value, "5");
  EXPECT_EQ(sent[1].topics[1].num_partitions, 6);
  EXPECT_THAT(arrivals(ApiKey::metadata), SizeIs(2));
}

TEST_F(AdminTest, MovesToAnotherBrokerWhenOneDiesInMidCall) {
  scripts[ApiKey::delete_topics] = [&](BrokerId broker, const sim::Message&, Responder& responder) {
    if (broker == BrokerId(3)) simulation.host(host(3)).process()->exit();
    responder.reply(make_packet(DeleteTopicsResponse{.responses = {{"orders"}}}));
    return true;
  };
  run_admin([&] { EXPECT_EQ(admin->delete_topics({"orders"})[0].error, ErrorCode::none); });
  EXPECT_THAT(arrivals(ApiKey::delete_topics), SizeIs(2));
}

TEST_F(AdminTest, TimesOutAtTheDeadlineOfTheCall) {
  scripts[ApiKey::elect_leaders] = [](BrokerId, const sim::Message&, Responder&) { return true; };
  run_admin([&] {
    EXPECT_EQ(admin->elect_leaders(Admin::Election::unclean, {{"orders", 0}})[0].error,
              ErrorCode::request_timed_out);
  });
  EXPECT_EQ(millis(), 60'000);
  EXPECT_THAT(arrivals(ApiKey::elect_leaders), SizeIs(2));
}

TEST_F(AdminTest, ServesSeveralFibersAtOnce) {
  script<ElectLeadersRequest>([](BrokerId, const ElectLeadersRequest& request) {
    const std::int32_t index = request.topic_partitions->at(0).partitions.at(0);
    const ErrorCode error = index == 0 ? ErrorCode::none : ErrorCode::election_not_needed;
    return ElectLeadersResponse{.replica_election_results = {{"orders", {{index, error}}}}};
  });
  std::map<int, ErrorCode> errors;
  run_admin([&] {
    for (int index = 0; index < 2; ++index) {
      client.spawn([&, index] {
        errors[index] = admin->elect_leaders(Admin::Election::preferred, {{"orders", index}})[0].error;
      });
    }
    client.sleep(1s);
  });
  EXPECT_EQ(errors, (std::map<int, ErrorCode>{{0, ErrorCode::none}, {1, ErrorCode::election_not_needed}}));
}

TEST_F(AdminTest, AsksEachPartitionsLeaderForOffsets) {
  partitions.resize(3);
  elect(1, 3);
  elect(2, -1);
  append(0, numbers(4));
  append(1, numbers(2));
  partitions[1].start = Offset(1);
  run_admin([&] {
    const auto results = admin->list_offsets({{{"orders", 0}, Admin::latest},
                                              {{"orders", 1}, Admin::earliest},
                                              {{"orders", 2}, Admin::latest},
                                              {{"missing", 0}, Admin::latest}});
    EXPECT_EQ(results[0].offset, Offset(4));
    EXPECT_EQ(results[1].offset, Offset(1));
    EXPECT_EQ(results[2].error, ErrorCode::request_timed_out);
    EXPECT_EQ(results[3].error, ErrorCode::unknown_topic_or_partition);
  });
}

TEST_F(AdminTest, DeletesRecordsAtTheNewLeaderAfterAMove) {
  script<DeleteRecordsRequest>([&](BrokerId broker, const DeleteRecordsRequest& request) {
    if (broker == BrokerId(1)) elect(0, 3);
    const ErrorCode error = broker == BrokerId(3) ? ErrorCode::none : ErrorCode::not_leader_or_follower;
    return DeleteRecordsResponse{
        .topics = {{"orders", {{0, request.topics[0].partitions[0].offset, error}}}}};
  });
  run_admin([&] {
    const Admin::Result result = admin->delete_records({{{"orders", 0}, 6}})[0];
    EXPECT_EQ(result.error, ErrorCode::none);
    EXPECT_EQ(result.offset, Offset(6));
  });
  EXPECT_THAT(arrivals(ApiKey::delete_records), SizeIs(2));
}

}  // namespace
}  // namespace ksim
