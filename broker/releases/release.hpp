#pragma once

#include <compare>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ksim {

/// A release that never existed, a switch that does not, or a combination that cannot run.
class ReleaseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One patch of Apache Kafka. Only this module compares releases; other code asks for a switch.
class Release {
 public:
  /// The newest.
  Release();
  /// "2.0.0" and "0.11.0.1" are exact; "3.9" and "0.10" mean their last patch. Throws ReleaseError.
  static Release parse(std::string_view text);
  /// Oldest first.
  static std::vector<Release> all();

  /// "3.9.2", "0.10.2.2"
  std::string name() const;
  /// What its patches share: "3.9", "0.10.2".
  std::string_view line() const;
  Release first_patch() const { return {line_, 0}; }
  Release last_patch() const;

  /// Whether it has a change that shipped in `first_releases`: exact names, oldest first, separated by
  /// spaces. All but the last are backports, and count only for the rest of their own line.
  bool includes(std::string_view first_releases) const;

  auto operator<=>(const Release&) const = default;

 private:
  Release(uint8_t line, uint8_t patch) : line_(line), patch_(patch) {}

  uint8_t line_;
  uint8_t patch_;
};

enum class CoordinatorMode : uint8_t { kraft, zookeeper };

/// "kraft" or "zookeeper"
std::string_view coordinator_name(CoordinatorMode mode);

}  // namespace ksim
