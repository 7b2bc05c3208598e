#pragma once

#include "broker/protocol/messages/api_versions.hpp"
#include "broker/rpc/envelope.hpp"

namespace ksim {

/// The ApiVersions reply of a server that handles these requests.
template <class... Requests>
PacketPtr<ApiVersionsResponse> advertise() {
  auto response = make_packet<ApiVersionsResponse>();
  response->body.api_keys = {{Requests::api, Requests::versions.oldest, Requests::versions.newest}...};
  return response;
}

}  // namespace ksim
