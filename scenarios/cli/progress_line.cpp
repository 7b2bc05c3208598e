#include "scenarios/cli/progress_line.hpp"

#include <fmt/format.h>

#include <ostream>

#include "reports/text/printable.hpp"

namespace ksim::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine(const Console& console)
    : console_(console), due_(Clock::now() + (console.err_is_terminal ? 1s : 2s)) {}

void ProgressLine::update(const Plan& plan, const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (now < due_) return;
  due_ = now + (console_.err_is_terminal ? 200ms : 10s);
  const int64_t seconds = sim::to_millis(progress.virtual_time) / 1000;
  const std::string text =
      fmt::format("{:.32}, seed {}: {}:{:02}:{:02} simulated, {} messages{}", printable(plan.name), plan.seed,
                  seconds / 3600, seconds / 60 % 60, seconds % 60, progress.messages,
                  progress.settling ? ", settling" : "");
  if (console_.err_is_terminal) {
    console_.err << erase_line << fmt::format("{:.{}}", text, console_.width - 1) << std::flush;
    on_screen_ = true;
  } else {
    console_.err << text << '\n';
  }
}

void ProgressLine::clear() {
  if (on_screen_) console_.err << erase_line << std::flush;
  on_screen_ = false;
}

}  // namespace ksim::cli
