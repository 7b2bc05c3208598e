#include "sim/trace/event_bus.hpp"

namespace ksim::sim {

void EventBus::subscribe(std::uint64_t event_kind, ErasedHandler handler) {
  std::unique_ptr<Subscriber>* end = &buckets_[event_kind % buckets];
  while (*end != nullptr) end = &(*end)->next;
  *end = std::make_unique<Subscriber>(Subscriber{event_kind, std::move(handler), nullptr});
}

void EventBus::subscribe_to_all(std::function<void(const Stamp&, const AnyEvent&)> handler) {
  catch_all_.push_back(std::make_unique<decltype(handler)>(std::move(handler)));
}

void EventBus::tell_catch_all(const Stamp& stamp, const AnyEvent& event) {
  // NOLINTNEXTLINE(modernize-loop-convert): a handler may subscribe another
  for (std::size_t i = 0, count = catch_all_.size(); i < count; ++i) (*catch_all_[i])(stamp, event);
}

}  // namespace ksim::sim
