#include "scenarios/plan/yaml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/document/emitter.hpp"
#include "scenarios/plan/document/parser.hpp"
#include "scenarios/plan/expansion/overrides.hpp"
#include "scenarios/plan/expansion/parameters.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/validation/references.hpp"

namespace ksim::plan {
namespace {

constexpr std::string_view set_key = "set";

// Besides `set`, the keys of a variant replace the scenario's.
const schema::Keys& variant_keys() {
  static const schema::Keys keys{set_key, "expect", "about"};
  return keys;
}

// The innermost key, which says what a bad value was for, unless the cause says so itself.
std::string with_key(const PlanError& error) {
  const auto key = std::find_if(error.path().rbegin(), error.path().rend(),
                                [](const std::string& step) { return !parse_integer(step); });
  if (key == error.path().rend() || key->size() > limits::name_length) return error.cause();
  const bool named =
      error.cause().starts_with(*key) || error.cause().find(in_quotes(*key)) != std::string::npos;
  return named ? error.cause() : fmt::format("{}: {}", *key, error.cause());
}

// Only lists, maps and quotes are YAML in a --set. Anything else is the text as typed, commas and '#' too.
Value parse_argument(std::string_view text) {
  if (text.find_first_of("[{\"'") != 0) return Value::of(std::string(text));
  return parse_document(SourceText("", text));
}

class Reader {
 public:
  explicit Reader(const Source& source) : source_(source.file, source.text), root_(parse_document(source_)) {
    located([&] {
      if (root_.kind == Value::Kind::missing)
        throw PlanError("the file is empty; a scenario needs 'topics' and 'steps'");
      schema::require_known_keys(root_, schema::plan_record().keys());
      inside(schema::variants_key, [&] { check_variants(); });
    });
  }

  std::vector<std::string> variant_names() const {
    std::vector<std::string> names;
    for (const Value& variant : variants()) names.push_back(variant.key);
    return names;
  }

  Plan read(const Overrides& overrides) {
    const std::vector<Override> arguments = parse_arguments(overrides.set);
    for (const Override& change : changes(overrides.variant, arguments)) override_parameter(root_, change);
    located([&] { expand_parameters(root_); });

    const std::vector<Override> expanded = changes(overrides.variant, arguments);
    if (const Value* variant = find_variant(overrides.variant)) {
      for (const Value& entry : std::vector(variant->items)) {
        if (entry.key != set_key) root_.put(entry.key, entry);
      }
    }
    for (const bool early : {true, false}) {
      for (const Override& change : expanded) {
        if (changes_brokers(change) == early) apply(change);
      }
    }

    Plan plan;
    located([&] {
      plan = schema::plan_record().read(root_);
      check_references(plan);
    });
    return plan;
  }

 private:
  PlanError error_at(int line, const std::string& cause) const {
    return line < 0 ? PlanError(argument_names_.at(static_cast<size_t>(-line - 1)), cause)
                    : source_.error_at(line, cause);
  }

  template <class Work>
  void located(const Work& work) const {
    try {
      work();
    } catch (const PlanError& error) {
      const int line = root_.line_at(error.path());
      throw error_at(line, line < 0 ? error.cause() : with_key(error));
    }
  }

  std::span<const Value> variants() const {
    const Value* section = root_.find(schema::variants_key);
    return section == nullptr ? std::span<const Value>() : schema::entries_of(*section);
  }

  void check_variants() const {
    if (variants().size() > limits::variants)
      throw PlanError(fmt::format("more than the limit of {}", limits::variants));
    for (const Value& variant : variants()) {
      inside(variant.key, [&] {
        schema::name().read(Value::of(variant.key));
        schema::require_known_keys(variant, variant_keys());
        const Value* set = variant.find(set_key);
        if (set == nullptr) return;
        inside(set_key, [&] {
          if (schema::entries_of(*set).size() > limits::overrides)
            throw PlanError(fmt::format("more than the limit of {}", limits::overrides));
        });
      });
    }
  }

  const Value* find_variant(const std::string& name) const {
    if (name.empty()) return nullptr;
    schema::Keys names;
    for (const Value& variant : variants()) {
      if (variant.key == name) return &variant;
      names.push_back(variant.key);
    }
    throw PlanError("--variant", fmt::format("unknown variant {}{}", in_quotes(name),
                                             names.empty() ? "; the scenario has none"
                                                           : suggestion_or_choices(name, names)));
  }

  // Messages name an argument by its key alone, since its value may be a secret.
  std::vector<Override> parse_arguments(const std::vector<std::string>& arguments) {
    std::vector<Override> parsed;
    for (const std::string_view argument : arguments) {
      const size_t equals = argument.find('=');
      if (equals == std::string_view::npos || equals == 0)
        throw PlanError("--set", "write KEY=VALUE, or NAME:KEY=VALUE");
      argument_names_.push_back(fmt::format("--set {}", argument.substr(0, equals)));
      const int line = -static_cast<int>(argument_names_.size());
      try {
        Value entry = parse_argument(trimmed(argument.substr(equals + 1)));
        entry.key = argument.substr(0, equals);
        set_lines(entry, line);
        parsed.emplace_back(std::move(entry));
      } catch (const PlanError& error) {
        throw error_at(line, error.cause());
      }
    }
    return parsed;
  }

  std::vector<Override> changes(const std::string& variant_name,
                                const std::vector<Override>& arguments) const {
    std::vector<Override> all;
    const Value* variant = find_variant(variant_name);
    if (const Value* set = variant == nullptr ? nullptr : variant->find(set_key)) {
      for (const Value& entry : set->items) all.emplace_back(entry);
    }
    all.insert(all.end(), arguments.begin(), arguments.end());
    return all;
  }

  void apply(const Override& change) {
    try {
      apply_override(root_, change);
    } catch (const PlanError& error) {
      const bool in_file = !error.path().empty() && root_.find(error.path().front()) != nullptr;
      throw error_at(in_file ? root_.line_at(error.path()) : change.value.line, with_key(error));
    }
  }

  SourceText source_;
  Value root_;
  std::vector<std::string> argument_names_;
};

}  // namespace

Source load_source(const std::filesystem::path& path) {
  Source source{path.string(), {}};
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw PlanError(source.file, "this is a directory, not a scenario file");
  std::ifstream file(path, std::ios::binary);
  // Reading stops just past the limit, so that an endless file is refused too.
  for (std::array<char, 65536> block{}; file && source.text.size() <= limits::file_bytes;) {
    source.text.append(block.data(), static_cast<size_t>(file.read(block.data(), block.size()).gcount()));
  }
  if (!file.is_open() || file.bad())
    throw PlanError(source.file, fmt::format("cannot read it: {}", std::strerror(errno)));
  return source;
}

Plan read_plan(const Source& source, const Overrides& overrides) {
  Plan plan = Reader(source).read(overrides);
  const std::string stem = std::filesystem::path(source.file).stem().string();
  if (plan.name.empty() && is_utf8(stem)) plan.name = stem;
  plan.origin = {source.file, overrides.variant};
  return plan;
}

std::vector<std::string> variant_names(const Source& source) { return Reader(source).variant_names(); }

std::string write_plan(const Plan& plan) { return emit_document(schema::plan_record().write(plan)); }

}  // namespace ksim::plan
