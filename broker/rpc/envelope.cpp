#include "broker/rpc/envelope.hpp"

#include <array>
#include <string>

namespace ksim {

sim::MessageType message_type(ApiKey api, MessageKind kind) {
  constexpr std::size_t api_limit = 128;
  static const auto names = [] {
    std::array<std::string, 2 * api_limit> all;
    for (std::size_t type = 0; type < all.size(); ++type) {
      all[type] =
          std::string(api_name(static_cast<ApiKey>(type / 2))) + (type % 2 == 0 ? "Request" : "Response");
    }
    return all;
  }();
  const auto type = 2 * static_cast<std::uint32_t>(api) + static_cast<std::uint32_t>(kind);
  return {type, names.at(type)};
}

}  // namespace ksim
