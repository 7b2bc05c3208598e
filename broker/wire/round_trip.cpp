#include "broker/wire/round_trip.hpp"

#include <optional>
#include <string>
#include <utility>

#include "broker/protocol/messages/all.hpp"
#include "broker/protocol/messages/zookeeper/all.hpp"
#include "broker/wire/codec.hpp"
#include "sim/kernel/assert.hpp"

namespace ksim {

template <class M>
M round_trip(const M& message) {
  const std::string frame = wire::encode_frame(message, M::versions.newest, 0);
  KSIM_ASSERT(frame.size() == wire_size(message));
  std::optional<wire::Frame<M>> decoded = wire::decode_frame<M>(frame, M::versions.newest);
  KSIM_ASSERT(decoded.has_value());
  return std::move(decoded->message);
}

#define KSIM_INSTANTIATE(M) template M round_trip(const M&);
KSIM_FOR_EACH_MESSAGE(KSIM_INSTANTIATE)
KSIM_FOR_EACH_ZOOKEEPER_MESSAGE(KSIM_INSTANTIATE)

}  // namespace ksim
