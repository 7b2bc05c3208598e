#pragma once

#include <cstdint>

namespace ksim::cli::dump_log {

// Each prints all that the one before it does.
enum class Detail : uint8_t { summary, batches, records };

}  // namespace ksim::cli::dump_log
