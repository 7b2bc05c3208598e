#include "broker/protocol/records/batch_view.hpp"

#include <isa-l/crc.h>

namespace ksim {

uint32_t crc32c(std::string_view bytes) {
  KSIM_ASSERT(bytes.size() <= size_t{std::numeric_limits<int>::max()});
  // ISA-L only reads the buffer, and leaves both inversions to its caller.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~uint32_t{0});
}

}  // namespace ksim
