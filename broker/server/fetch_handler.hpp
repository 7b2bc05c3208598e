#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "broker/server/fetch_session.hpp"

namespace ksim {

/// Finds, opens and evicts the sessions that serve fetches.
class FetchHandler {
 public:
  explicit FetchHandler(ServerContext& context)
      : context_(context), session_ids_(context.process.random("fetch-sessions")) {}

  void handle(const FetchRequest& request, Responder responder);

 private:
  struct Cached {
    std::unique_ptr<FetchSession> session;
    std::int32_t next_epoch = 1;
  };

  void wait_for_disk(const FetchRequest& request);
  FetchSession& open_session(const FetchRequest& request);
  bool make_room(const FetchRequest& request);
  void close_session(std::int32_t id);
  FetchSession& keep_until_answered(std::unique_ptr<FetchSession> session);

  ServerContext& context_;
  sim::Random session_ids_;
  boost::unordered_flat_map<std::int32_t, Cached> sessions_;
  // Closed sessions, and fetches without one, that still owe a reply.
  std::vector<std::unique_ptr<FetchSession>> uncached_;
};

}  // namespace ksim
