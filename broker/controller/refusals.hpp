#pragma once

// The response that fails a whole admin request with one error, in whichever field its message has for that.

#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

inline CreateTopicsResponse refusal_of(const CreateTopicsRequest& request, ErrorCode error) {
  CreateTopicsResponse response;
  for (const auto& topic : request.topics)
    response.topics.push_back({.name = topic.name, .error_code = error});
  return response;
}

inline DeleteTopicsResponse refusal_of(const DeleteTopicsRequest& request, ErrorCode error) {
  DeleteTopicsResponse response;
  for (const auto& topic : request.topics) response.responses.push_back({topic.name, topic.topic_id, error});
  return response;
}

inline CreatePartitionsResponse refusal_of(const CreatePartitionsRequest& request, ErrorCode error) {
  CreatePartitionsResponse response;
  for (const auto& topic : request.topics) response.results.push_back({topic.name, error});
  return response;
}

inline IncrementalAlterConfigsResponse refusal_of(const IncrementalAlterConfigsRequest& request,
                                                  ErrorCode error) {
  IncrementalAlterConfigsResponse response;
  for (const auto& resource : request.resources) {
    response.responses.push_back({error, {}, resource.resource_type, resource.resource_name});
  }
  return response;
}

template <class Request>
typename Request::Response refusal_of(const Request& /*request*/, ErrorCode error) {
  return {.error_code = error};
}

/// Reads that field back. Where each item has its own, it is the first item's.
template <class Response>
ErrorCode error_of(const Response& response) {
  const auto of_first = [](const auto& items) {
    return items.empty() ? ErrorCode::none : items.front().error_code;
  };
  if constexpr (requires { response.error_code; }) {
    return response.error_code;
  } else if constexpr (requires { response.topics; }) {
    return of_first(response.topics);
  } else if constexpr (requires { response.results; }) {
    return of_first(response.results);
  } else {
    return of_first(response.responses);
  }
}

}  // namespace ksim
