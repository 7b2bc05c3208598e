#include "scenarios/plan/document/parser.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sstream>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"

namespace ksim::plan {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";
constexpr std::string_view quote_bounds = "a bound needs quotes, as in \">=1\"";

// Each of these takes the source from a scalar's first character on.

std::string_view skip(std::string_view rest, std::string_view letters) {
  return rest.substr(std::min(rest.find_first_not_of(letters), rest.size()));
}

std::string_view after_anchor_and_tag(std::string_view rest) {
  while (rest.starts_with('&') || rest.starts_with('!')) {
    rest = skip(rest.substr(std::min(rest.find_first_of(blanks), rest.size())), blanks);
  }
  return rest;
}

// A plain scalar is its source, except that blanks may be folded.
std::string_view after_plain(std::string_view rest, std::string_view scalar) {
  for (const char letter : scalar) {
    if (blanks.find(letter) != nowhere) continue;
    rest = skip(rest, blanks);
    if (!rest.empty()) rest.remove_prefix(1);
  }
  return rest;
}

size_t closing_quote(std::string_view rest) {
  const char quote = rest.front();
  for (size_t at = 1; at < rest.size(); ++at) {
    if (quote == '"' ? rest[at] == '\\' : rest.substr(at, 2) == "''") {
      ++at;
    } else if (rest[at] == quote) {
      return at;
    }
  }
  return nowhere;
}

// YAML requires the further lines of a quoted scalar to be indented more; yaml-cpp swallows any.
bool runs_into_next_entry(std::string_view quoted, size_t indent) {
  for (size_t end = quoted.find('\n'); end != nowhere; end = quoted.find('\n', end + 1)) {
    const size_t content = std::min(quoted.find_first_not_of(' ', end + 1), quoted.size());
    if (content - end - 1 <= indent && !quoted.substr(content).starts_with('\n')) return true;
  }
  return false;
}

bool in_curly_quotes(std::string_view text) {
  return (text.starts_with("\u201c") && text.ends_with("\u201d")) ||
         (text.starts_with("\u2018") && text.ends_with("\u2019"));
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const SourceText& source) : source_(source) {}

  Value take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override { finished_ = true; }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // An empty value has the position of whatever follows it.
    const std::string_view rest = source_from(mark);
    const std::optional<Key> no_key;
    const auto& key = open_.empty() ? no_key : open_.back().key;
    const bool spelt = (rest.starts_with('~') || same_letters(rest.substr(0, 4), "null")) &&
                       (!key || key->line == line_of(mark));
    if (finished_ && !spelt && skip(rest, " \n-.").empty()) return;
    Value value = start(spelt ? Value::Kind::null : Value::Kind::missing, mark);
    if (!spelt && !open_.empty() && open_.back().value.is_list()) value.line = last_content_line(mark);
    deliver(std::move(value), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(line_of(mark), "this alias is inside the value that it refers to");
    charge(found->second, line_of(mark));
    Value copy = found->second;
    copy.line = line_of(mark);
    deliver(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    Value value = start(Value::Kind::text, mark, tag, text);
    const std::string_view rest = source_from(mark);
    std::string_view after;
    value.quoted = rest.substr(0, 1).find_first_of("\"'|>") == 0;
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      after = after_quoted(rest, value.line);
    } else if (rest.starts_with('>') && rest.substr(1, 1).find_first_of("123456789") == 0) {
      refuse(value.line, std::string(quote_bounds));
    } else if (!value.quoted) {
      if (in_curly_quotes(text)) refuse(value.line, "these are not quotes to YAML");
      if (is_group_of_thousands(text, position_of(mark)))
        refuse(value.line, "a comma ends a value: write 1000 for 1,000");
      after = skip(after_plain(rest, text), " \t");
      value.cut_at_hash = after.starts_with('#') && after.substr(1, 1).find_first_not_of(" \t\n#") == 0;
    }
    if (!is_utf8(text)) refuse(value.line, "an escape here does not give UTF-8; write \\u00a0 and the like");
    deliver(std::move(value), anchor, skip(after, blanks).starts_with(':'));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({start(Value::Kind::list, mark, tag), anchor, {}});
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({start(Value::Kind::map, mark, tag), anchor, {}});
  }
  void OnMapEnd() override {
    Value& map = open_.back().value;
    if (const Value* again = repeated_key(map)) {
      refuse(again->line, fmt::format("duplicate key {}, first given on line {}", in_quotes(again->key),
                                      map.find(again->key)->line));
    }
    merge_into(map);
    close();
  }

 private:
  struct Key {
    std::string text;
    int line;
    bool has_colon;
  };

  struct Open {
    Value value;
    YAML::anchor_t anchor;
    std::optional<Key> key;  // waiting for its value
  };

  static int line_of(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

  [[noreturn]] void refuse(int line, const std::string& cause) const { throw source_.error_at(line, cause); }

  size_t position_of(const YAML::Mark& mark) const {
    return std::min(static_cast<size_t>(mark.pos), source_.text().size());
  }

  std::string_view source_from(const YAML::Mark& mark) const {
    return after_anchor_and_tag(std::string_view(source_.text()).substr(position_of(mark)));
  }

  // The 000 of [1,000], which is two items.
  bool is_group_of_thousands(std::string_view text, size_t position) const {
    const std::string_view all = source_.text();
    return text.size() == 3 && text[0] == '0' && parse_integer(text) && position >= 2 &&
           all[position - 1] == ',' && parse_integer(all.substr(position - 2, 1));
  }

  int last_content_line(const YAML::Mark& mark) const {
    const std::string_view before = std::string_view(source_.text()).substr(0, position_of(mark));
    return line_of(mark) -
           static_cast<int>(std::ranges::count(before.substr(before.find_last_not_of(blanks) + 1), '\n'));
  }

  std::string_view after_quoted(std::string_view rest, int line) const {
    const size_t end = closing_quote(rest);
    if (end == nowhere) refuse(line, "this quote is never closed");
    if (rest.substr(0, end).find('\n') != nowhere) {
      const std::string_view text = source_.text();
      const size_t line_start = text.rfind('\n', text.size() - rest.size()) + 1;
      const size_t indent = text.find_first_not_of(' ', line_start) - line_start;
      if (runs_into_next_entry(rest.substr(0, end), indent))
        refuse(line, "this quote is not closed before the next entry");
    }
    return rest.substr(end + 1);
  }

  void charge(const Value& value, int line) {
    try {
      budget_.charge(value, open_.size());
    } catch (const PlanError& error) {
      refuse(line, error.cause());
    }
  }

  Value start(Value::Kind kind, const YAML::Mark& mark, const std::string& tag = "?",
              const std::string& text = {}) {
    Value value = Value::of(kind);
    value.text = text;
    value.line = line_of(mark);
    if (finished_) {
      refuse(value.line,
             "a second document starts here; a file holds one scenario, and all its top-level keys "
             "start in the same column as the first");
    }
    if (tag != "?" && tag != "!" && tag != "tag:yaml.org,2002:str") {
      refuse(value.line, "YAML tags are not supported; quote text that starts with '!'");
    }
    charge(value, value.line);
    return value;
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    deliver(std::move(closed.value), closed.anchor);
  }

  void deliver(Value value, YAML::anchor_t anchor, bool has_colon = true) {
    if (anchor != YAML::NullAnchor) {
      charge(value, value.line);
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (Open& parent = open_.back(); parent.value.is_list()) {
      parent.value.items.push_back(std::move(value));
    } else if (parent.key) {
      if (!parent.key->has_colon) refuse_bare_key(parent);
      value.line = parent.key->line;
      parent.value.add(parent.key->text, std::move(value));
      parent.key.reset();
    } else {
      if (!value.is_text()) refuse(value.line, "a key must be text; quote it");
      parent.key = Key{std::move(value.text), value.line, has_colon};
    }
  }

  // The stray text is not shown, since it may be the tail of a password.
  [[noreturn]] void refuse_bare_key(const Open& map) const {
    if (map.value.items.empty() || map.key->text.find_first_of(":=") != nowhere) {
      refuse(map.key->line, "an entry needs a colon and a space after its key, as in 'count: 10'");
    }
    refuse(map.key->line,
           fmt::format("an entry after {} has no colon. Inside {{...}} a comma ends a value: write "
                       "1000 for 1,000, [1, 2] for a list, and text in quotes",
                       in_quotes(map.value.items.back().key)));
  }

  // `<<: *base`. A map's own keys win, and then the earlier of several bases.
  void merge_into(Value& map) const {
    Value* merge = map.find("<<");
    if (merge == nullptr || merge->is_text() || merge->kind == Value::Kind::null) return;  // an ordinary key
    Value bases = std::move(*merge);
    merge->key = "<<";
    map.erase("<<");
    std::set<std::string> keys;
    for (const Value& item : map.items) keys.insert(item.key);
    for (Value& base : bases.is_list() ? std::span(bases.items) : std::span(&bases, 1)) {
      if (!base.is_map()) refuse(bases.line, "'<<' merges a map, or a list of maps");
      for (Value& item : base.items) {
        if (keys.insert(item.key).second) map.items.push_back(std::move(item));
      }
    }
  }

  const SourceText& source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Value> anchors_;  // an anchor enters only when its value is complete
  ExpansionBudget budget_;
  Value root_;
  bool finished_ = false;
};

// yaml-cpp scans a run of opening brackets to its end before it reports the first, which takes gigabytes.
void refuse_endless_brackets(const SourceText& source) {
  size_t depth = 0;
  int line = 1;
  for (const char letter : source.text()) {
    if (letter == '\n') ++line;
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
    if ((letter == '[' || letter == '{') && ++depth > 100 * limits::nesting) {
      throw source.error_at(line,
                            fmt::format("lists and maps are nested more than {} deep", limits::nesting));
    }
  }
}

// A bracket or quote left open is noticed only later, often at the end of the file.
std::optional<PlanError> unbalanced_line(const SourceText& source, int last) {
  for (int number = last; number >= std::max(1, last - 200); --number) {
    std::string_view line = source.line(number);
    line = line.substr(0, line.find(" #"));
    const auto count = [&](char letter) { return std::ranges::count(line, letter); };
    if (count('"') % 2 == 1)
      return source.error_at(number, "malformed YAML: a quote on this line is not closed");
    if (count('{') + count('[') < count('}') + count(']') && number < last) break;
    if (count('{') + count('[') > count('}') + count(']') && number < last) {
      return source.error_at(number, "malformed YAML: a bracket on this line is not closed");
    }
  }
  return std::nullopt;
}

PlanError explain(const SourceText& source, const YAML::Exception& error) {
  const auto lines = static_cast<int>(std::ranges::count(trimmed(source.text()), '\n')) + 1;
  const int number = std::max(error.mark.line, 0) + 1;
  const std::string_view line = source.line(number);
  if (auto earlier = unbalanced_line(source, number)) return *earlier;
  std::string_view advice = "check the indentation";
  if (line.find(": >") != nowhere) {
    advice = quote_bounds;
  } else if (error.msg == YAML::ErrorMsg::MAP_VALUE) {
    advice = "check the indentation, put a space after each key's colon, and quote text that contains ': '";
  } else if (error.msg.find("flow") != nowhere) {
    advice = "check the commas and brackets";
  } else if (error.msg.find("anchor") != nowhere || error.msg.find("token") != nowhere) {
    advice = "quote text that starts with punctuation";
  }
  const std::string summary = error.msg.substr(0, error.msg.find(':'));
  return source.error_at(line.empty() ? std::min(number, lines) : number,
                         fmt::format("malformed YAML ({}); {}", summary, advice));
}

}  // namespace

Value parse_document(const SourceText& source) {
  refuse_endless_brackets(source);
  std::istringstream stream(source.text());
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    // The builder refuses whatever follows the first document, but an empty one lets the parser go on.
    for (int documents = 0; parser.HandleNextDocument(builder);) {
      if (++documents > 2) throw source.error_at(1, "a file holds one scenario, not several documents");
    }
  } catch (const YAML::Exception& error) {
    throw explain(source, error);
  }
  Value root = builder.take_root();
  root.line = std::max(root.line, 1);
  return root;
}

}  // namespace ksim::plan
