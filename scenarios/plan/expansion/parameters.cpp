#include "scenarios/plan/expansion/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "broker/releases/setting_table.hpp"
#include "broker/releases/spelling.hpp"
#include "scenarios/plan/schema/scalars.hpp"
#include "scenarios/plan/schema/schema.hpp"

namespace ksim::plan {
namespace {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

bool may_be_secret(std::string_view key) {
  return std::ranges::any_of(all_setting_scopes,
                             [&](SettingScope scope) { return is_ignored_setting(scope, key); });
}

class Expander {
 public:
  void define(Value& parameter) {
    schema::name().read(Value::of(parameter.key));
    expand(parameter, 0);
    parameters_[parameter.key] = &parameter;
  }

  void expand(Value& value, size_t depth) {
    if (value.is_text() && value.text.find('$') != std::string::npos) return expand_scalar(value, depth);
    for (size_t position = 0; position < value.items.size(); ++position) {
      Value& item = value.items[position];
      if (item.key.find('$') != std::string::npos) item.key = expanded_text(item.key);
      inside(value.is_map() ? item.key : std::to_string(position), [&] { expand(item, depth + 1); });
    }
    if (const Value* again = value.is_map() ? repeated_key(value) : nullptr) {
      throw PlanError(fmt::format("duplicate key {}, once parameters are expanded", in_quotes(again->key)));
    }
  }

 private:
  struct Use {
    const Value* parameter = nullptr;
    size_t length = 0;
  };

  // `text` starts with '$'. A name may end before any '-' or '.', as in $topic-0; the longest one wins.
  Use use_at(std::string_view text) const {
    const bool braced = text.starts_with("${");
    std::string_view name = text.substr(braced ? 2 : 1, 256);
    name = name.substr(0, name.find_first_not_of(name_letters));
    if (braced && !text.substr(2 + name.size()).starts_with('}')) return {};
    while (!name.empty()) {
      if (const auto found = parameters_.find(name); found != parameters_.end()) {
        return {found->second, name.size() + (braced ? 3 : 1)};
      }
      const size_t boundary = name.find_last_of("-.");
      name = name.substr(0, braced || boundary == std::string_view::npos ? 0 : boundary);
    }
    return {};
  }

  // A '$' that starts no parameter's name is just text.
  std::string expanded_text(std::string_view text) {
    std::string out;
    for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
      out += text.substr(0, dollar);
      text.remove_prefix(dollar);
      const Use escaped = text.starts_with("$$") ? use_at(text.substr(1)) : Use{};
      const Use use = use_at(text);
      if (use.parameter == nullptr) {
        out += '$';
        text.remove_prefix(escaped.parameter != nullptr ? 2 : 1);
        continue;
      }
      if (!use.parameter->is_text()) {
        throw PlanError(fmt::format("the parameter {} is not a single value, so it cannot be part of one",
                                    in_quotes(use.parameter->key)));
      }
      budget_.charge_text(use.parameter->text.size());
      out += use.parameter->text;
      text.remove_prefix(use.length);
    }
    return out.append(text);
  }

  void expand_scalar(Value& value, size_t depth) {
    const bool leads = value.text.starts_with('$');
    const Use use = leads ? use_at(value.text) : Use{};
    if (use.length == value.text.size()) {
      budget_.charge(*use.parameter, depth);
      Value copy = *use.parameter;
      copy.key = value.key;
      if (copy.line > 0) copy.line = value.line;  // an override keeps the blame
      value = std::move(copy);
      return;
    }
    const bool looks_like_use = leads && value.text.size() > 1 &&
                                name_letters.substr(0, 52).find(value.text[1]) != std::string_view::npos;
    if (looks_like_use && use.parameter == nullptr && !value.quoted && !may_be_secret(value.key))
      refuse_unknown(value.text.substr(1));
    value.text = expanded_text(value.text);
  }

  [[noreturn]] void refuse_unknown(const std::string& name) const {
    schema::Keys names;
    for (const auto& entry : parameters_) names.push_back(entry.first);
    const std::string near = suggestion(name, names);
    throw PlanError(
        fmt::format("unknown parameter {}{}", in_quotes(name),
                    near.empty() ? "; define it under 'params', or put the text in quotes" : near));
  }

  std::map<std::string, const Value*, std::less<>> parameters_;
  ExpansionBudget budget_;
};

}  // namespace

void expand_parameters(Value& root) {
  Expander expander;
  Value* parameters = root.find(schema::params_key);
  if (parameters != nullptr) {
    inside(parameters->key, [&] {
      schema::entries_of(*parameters);
      for (Value& parameter : parameters->items) inside(parameter.key, [&] { expander.define(parameter); });
    });
  }
  for (Value& section : root.items) {
    if (&section != parameters) inside(section.key, [&] { expander.expand(section, 1); });
  }
}

}  // namespace ksim::plan
