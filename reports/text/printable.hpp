#pragma once

#include <string>
#include <string_view>

namespace ksim {

// Users' text made safe for a terminal or XML: valid UTF-8 on one line. Line breaks and tabs become spaces;
// other control characters, direction overrides and invalid bytes become visible escapes such as \x1b.
std::string printable(std::string_view text);

}  // namespace ksim
