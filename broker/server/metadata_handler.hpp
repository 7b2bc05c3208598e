#pragma once

#include <set>
#include <string>

#include "broker/protocol/messages/metadata.hpp"
#include "broker/server/server_context.hpp"

namespace ksim {

/// Describes the cluster as this broker sees it, and has unknown topics created if that is allowed.
class MetadataHandler {
 public:
  explicit MetadataHandler(ServerContext& context)
      : context_(context), random_(context.process.random("metadata-handler")) {}

  MetadataResponse answer(const MetadataRequest& request);

 private:
  MetadataResponse::Topic describe(const TopicImage& topic) const;
  void auto_create(const std::string& topic);

  ServerContext& context_;
  sim::Random random_;
  std::set<std::string> being_created_;
};

}  // namespace ksim
