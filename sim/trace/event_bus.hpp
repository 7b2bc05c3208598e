#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "sim/trace/event.hpp"
#include "sim/trace/fields.hpp"
#include "sim/trace/run_hash.hpp"

namespace ksim::sim {

/// An event of any type, valid during the call that receives it.
class AnyEvent {
 public:
  template <Event E>
  explicit AnyEvent(const E& event)
      : name_(event_name<E>), event_(&event), write_([](const void* erased, FieldWriter& writer) {
          write_fields(writer, *static_cast<const E*>(erased));
        }) {}

  std::string_view name() const { return name_; }
  void write(FieldWriter& writer) const { write_(event_, writer); }

  /// Null if the event is of another type.
  template <Event E>
  const E* as() const {
    return name_ == event_name<E> ? static_cast<const E*>(event_) : nullptr;
  }

 private:
  std::string_view name_;
  const void* event_;
  void (*write_)(const void*, FieldWriter&);
};

/// The one stream that feeds checks, the hash, reports and triggers. Subscribers are called at once, in
/// the order in which they subscribed, catch-all ones first. They stay for the whole run.
class EventBus {
 public:
  /// `handler(const Stamp&, const E&)`.
  template <Event E, class Handler>
  void subscribe(Handler handler) {
    subscribe(kind<E>, [handler = std::move(handler)](const Stamp& stamp, const void* event) mutable {
      handler(stamp, *static_cast<const E*>(event));
    });
  }
  /// Slows every event down, so this is for traces.
  void subscribe_to_all(std::function<void(const Stamp&, const AnyEvent&)> handler);

  /// Use Simulation::emit().
  template <Event E>
  void publish(const Stamp& stamp, const E& event) {
    ++count_;
    RunHash hash = hash_;
    hash.integer(static_cast<std::int64_t>(kind<E> + stamp.host.value) ^ stamp.at.time_since_epoch().count());
    write_fields(hash, event);
    hash_ = hash;
    if (!catch_all_.empty()) [[unlikely]]
      tell_catch_all(stamp, AnyEvent(event));
    for (const Subscriber* subscriber = buckets_[kind<E> % buckets].get(); subscriber != nullptr;
         subscriber = subscriber->next.get()) {
      if (subscriber->kind == kind<E>) subscriber->handler(stamp, &event);
    }
  }

  std::uint64_t count() const { return count_; }
  /// Covers the type, time, host and fields of every event so far.
  std::uint64_t hash() const { return hash_.value(); }

 private:
  using ErasedHandler = std::function<void(const Stamp&, const void*)>;

  // A chain rather than a vector, so that a handler may subscribe another.
  struct Subscriber {
    std::uint64_t kind;
    ErasedHandler handler;
    std::unique_ptr<Subscriber> next;
  };

  static constexpr std::size_t buckets = 509;

  /// FNV-1a of the name, so that event types need no central list.
  template <Event E>
  static constexpr std::uint64_t kind = [] {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : event_name<E>) hash = (hash ^ static_cast<std::uint8_t>(letter)) * 0x100000001b3;
    return hash;
  }();

  void subscribe(std::uint64_t event_kind, ErasedHandler handler);
  void tell_catch_all(const Stamp& stamp, const AnyEvent& event);

  std::uint64_t count_ = 0;
  RunHash hash_;
  std::vector<std::unique_ptr<std::function<void(const Stamp&, const AnyEvent&)>>> catch_all_;
  std::array<std::unique_ptr<Subscriber>, buckets> buckets_;
};

}  // namespace ksim::sim
