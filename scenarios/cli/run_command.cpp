#include <limits>
#include <optional>
#include <ostream>

#include "reports/json_report.hpp"
#include "reports/text_report.hpp"
#include "reports/timeline.hpp"
#include "reports/trace_writer.hpp"
#include "scenarios/catalog/catalog.hpp"
#include "scenarios/cli/attempt.hpp"
#include "scenarios/cli/commands.hpp"
#include "scenarios/cli/outputs.hpp"
#include "scenarios/cli/progress_line.hpp"

namespace ksim::cli {
namespace {

// The files that a run was asked to write.
class RunOutputs {
 public:
  explicit RunOutputs(const Arguments& arguments) {
    if (!arguments.export_directory.empty()) logs_.emplace(arguments.export_directory);
    if (arguments.trace_file.empty()) return;
    if (logs_ && logs_->contains(arguments.trace_file))
      throw UsageError("--trace must be outside the --export-logs directory");
    trace_.emplace(trace_file_.emplace(arguments.trace_file, arguments.inputs).stream());
  }

  void attach(sim::Simulation& simulation) {
    if (trace_) trace_->attach(simulation);
  }

  void export_logs_with(RunOptions& options) {
    if (!logs_) return;
    options.export_file = [this](const std::string& path, sim::ByteSpan content) {
      stop_if_interrupted();
      logs_->write(path, {reinterpret_cast<const char*>(content.data()), content.size()});
    };
  }

  void require_good() const {
    stop_if_interrupted();
    if (trace_file_) trace_file_->require_good();
  }

  void commit() {
    require_good();
    trace_.reset();
    if (trace_file_) trace_file_->commit();
    if (logs_) logs_->commit();
  }

 private:
  std::optional<OutputDirectory> logs_;
  std::optional<OutputFile> trace_file_;
  std::optional<TraceWriter> trace_;
};

}  // namespace

ExitStatus run_command(const Arguments& arguments, const Console& console) {
  Plan plan = plan::read_plan(catalog::load(arguments.inputs.at(0)), arguments.overrides);
  if (arguments.seeds) plan.seed = arguments.seeds->first;

  RunOutputs outputs(arguments);
  Timeline timeline;
  ProgressLine progress_line(console);
  RunOptions options;
  outputs.export_logs_with(options);
  options.observe = [&](sim::Simulation& simulation) {
    if (!arguments.json) timeline.attach(simulation);
    outputs.attach(simulation);
  };
  options.progress = [&](const Progress& progress) {
    outputs.require_good();
    progress_line.update(plan, progress);
  };

  const Attempt made = attempt(plan, arguments.overrides.set, options);
  progress_line.clear();
  if (!made.result) {
    report_trouble(made, console);
    return made.status;
  }
  outputs.commit();

  TextOptions text{.colour = console.colour, .width = console.width};
  if (arguments.full_timeline) text.timeline_entries = std::numeric_limits<size_t>::max();
  console.out << (arguments.json ? json_report(*made.result) : text_report(*made.result, timeline, text));
  return made.status;
}

}  // namespace ksim::cli
