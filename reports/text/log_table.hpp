#pragma once

#include "reports/result.hpp"
#include "reports/text/page.hpp"

namespace ksim {

// The replicas' logs side by side, for the few partitions that have most to show.
void write_log_tables(Page& page, const Result& result);

}  // namespace ksim
