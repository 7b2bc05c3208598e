#pragma once

#include "broker/controller/decision.hpp"
#include "broker/metadata/image.hpp"
#include "broker/protocol/messages/incremental_alter_configs.hpp"

namespace ksim {

/// Changes each resource's settings wholly or not at all. Only `set` and `remove` are taken.
Decision alter_settings(const MetadataImage& image, const IncrementalAlterConfigsRequest& request,
                        IncrementalAlterConfigsResponse& response);

}  // namespace ksim
