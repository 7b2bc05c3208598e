#include "reports/timeline/story.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/text/wording.hpp"

namespace ksim {
namespace {

using Items = std::vector<Story::ItemPtr>;

constexpr size_t capacity = 4096;
constexpr sim::Duration same_moment = std::chrono::milliseconds(250);
constexpr sim::Duration same_occasion = std::chrono::seconds(3);
constexpr sim::Duration noticeable_span = std::chrono::seconds(1);

// Keeps the items for which keep(index, item) holds. Each of them inherits the count of those left out
// before it, to which a dropped item adds `weight`.
void filter(Items& items, std::int64_t weight, auto keep) {
  Items kept;
  std::int64_t left_out = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    left_out += items[i]->left_out_before;
    if (keep(i, *items[i])) {
      items[i]->left_out_before = std::exchange(left_out, 0);
      kept.push_back(std::move(items[i]));
    } else {
      left_out += weight;
    }
  }
  items = std::move(kept);
}

// Drops every detail and, if that is not enough, the middle of the story but for its first troubles and, if
// they are few, its steps. Returns how many details went.
std::int64_t shorten(Items& items, size_t limit) {
  const size_t full_size = items.size();
  if (full_size <= limit) return 0;
  filter(items, 0, [](size_t, const Story::Item& item) { return item.entry.kind != EntryKind::detail; });
  const size_t size = items.size();
  if (size > limit) {
    const size_t at_each_end = std::max<size_t>(limit * 3 / 8, 1);
    size_t highlights = limit / 8;
    const auto is_scripted = [](const Story::Item& item) {
      return item.entry.kind == EntryKind::step || item.entry.kind == EntryKind::narration;
    };
    const auto script_size =
        std::ranges::count_if(items, [&](const auto& item) { return is_scripted(*item); });
    const bool script_fits = static_cast<size_t>(script_size) <= limit / 2;
    filter(items, 1, [&](size_t index, const Story::Item& item) {
      if (index < at_each_end || index + at_each_end >= size) return true;
      if (script_fits && is_scripted(item)) return true;
      const bool notable = item.entry.kind == EntryKind::trouble || item.entry.kind == EntryKind::narration;
      if (!notable || highlights == 0) return false;
      --highlights;
      return true;
    });
  }
  return static_cast<std::int64_t>(full_size - size);
}

std::string text_of(const Story::Item& item) {
  std::string text = item.late_text ? item.late_text() : item.entry.text;
  if (!item.nodes.empty()) text = fmt::format(fmt::runtime(text), wording::nodes(item.nodes));
  std::vector<std::string> notes;
  if (item.repeats > 0) notes.push_back(fmt::format("and {} more like it", wording::number(item.repeats)));
  if (item.last_at - item.entry.at >= noticeable_span)
    notes.push_back("until " + wording::moment(item.last_at));
  return notes.empty() ? text : fmt::format("{} ({})", text, fmt::join(notes, ", "));
}

TimelineEntry gap(sim::Duration at, std::int64_t size, std::string_view sort) {
  return {at, EntryKind::gap, fmt::format("... {} left out", wording::count(size, sort))};
}

}  // namespace

void Story::attach(sim::Simulation& simulation) {
  simulation_ = &simulation;
  names_.attach(simulation);
}

std::string Story::node(sim::HostId host) const { return wording::node(names_.host(host)); }

Story::ItemPtr Story::add(EntryKind kind, std::string text) {
  if (kind == EntryKind::step) last_step_at_ = now();
  if (items_.size() >= capacity) details_left_out_ += shorten(items_, capacity / 2);
  return items_.emplace_back(std::make_shared<Item>(Item{.entry = {now(), kind, std::move(text)},
                                                         .last_at = now(),
                                                         .chapter = chapter_,
                                                         .decision = decision_}));
}

bool Story::tell(EntryKind kind, std::string text) {
  last_told_at_ = now();
  if (last_told_ != nullptr && last_told_->entry.kind == kind && last_told_->entry.text == text) {
    repeat(*last_told_);
    return false;
  }
  last_told_ = add(kind, std::move(text));
  return true;
}

void Story::tell_of_node(EntryKind kind, std::string_view pattern, std::string node) {
  const Key key{pattern, 0, 0};
  const ItemPtr previous = open_[key];
  // A line before a step must not tell of what the step caused.
  const auto follows_step = [&] { return kind != EntryKind::step && last_step_at_ > previous->entry.at; };
  if (previous != nullptr && now() - previous->entry.at <= same_moment && !follows_step() &&
      std::ranges::count(previous->nodes, node) == 0) {
    previous->nodes.push_back(std::move(node));
    return;
  }
  open(key, std::nullopt, kind, std::string(pattern));
  last_told_->nodes.push_back(std::move(node));

  const auto is_effect = [&](const ItemPtr& item) {
    return item->partition && item->decision == decision_ && item->entry.at == now();
  };
  const auto before_effects = std::find_if_not(items_.rbegin() + 1, items_.rend(), is_effect);
  std::rotate(items_.rbegin(), items_.rbegin() + 1, before_effects);
}

bool Story::fold(const Key& key, std::optional<PartitionId> partition) {
  const auto found = open_.find(key);
  if (found == open_.end()) return false;
  Item& item = *found->second;
  const bool similar = partition ? partition != item.partition && now() - item.entry.at <= same_occasion
                                 : item.chapter == chapter_;
  if (similar) repeat(item);
  return similar;
}

void Story::repeat(Item& item) const {
  ++item.repeats;
  item.last_at = now();
}

void Story::open(const Key& key, std::optional<PartitionId> partition, EntryKind kind, std::string text) {
  last_told_at_ = now();
  last_told_ = open_[key] = add(kind, std::move(text));
  last_told_->partition = partition;
}

Story::ItemPtr Story::begin_flow(EntryKind kind, std::function<std::string()> late_text) {
  ItemPtr flow = add(kind, {});
  flow->late_text = std::move(late_text);
  return flow;
}

std::vector<TimelineEntry> Story::entries(size_t limit) const {
  Items items;
  items.reserve(items_.size());
  for (const ItemPtr& item : items_) items.push_back(std::make_shared<Item>(*item));
  const std::int64_t details_left_out = details_left_out_ + shorten(items, limit);

  std::vector<TimelineEntry> entries;
  for (const ItemPtr& item : items) {
    if (item->left_out_before > 0) entries.push_back(gap(item->entry.at, item->left_out_before, "line"));
    entries.push_back({item->entry.at, item->entry.kind, text_of(*item)});
  }
  if (details_left_out > 0) entries.push_back(gap(items_.back()->entry.at, details_left_out, "routine line"));
  return entries;
}

}  // namespace ksim
