#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "sim/kernel/recycler.hpp"
#include "sim/kernel/time.hpp"
#include "sim/trace/event.hpp"

namespace ksim::sim {

/// Names a kind of message in traces. Only the number enters the hash.
struct MessageType {
  std::uint32_t value = 0;
  std::string_view name;
};

/// What travels over a connection. The network never looks inside.
class Message {
 public:
  explicit Message(MessageType message_type = {}) : type(message_type) {}
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  virtual ~Message() = default;

  static void* operator new(std::size_t bytes) { return Recycler::allocate(bytes); }
  static void operator delete(void* message, std::size_t bytes) { Recycler::release(message, bytes); }

  MessageType type;
  /// On the wire.
  std::uint32_t size = 0;

 private:
  friend class MessageQueue;
  friend class Pipe;
  friend class Network;

  enum class Role : std::uint8_t { data, syn, syn_ack, close };

  Role role_ = Role::data;
  std::int32_t held_by_ = -1;
  Time arrival_{};
  EventId cause_ = 0;
  Message* next_ = nullptr;
};

using MessagePtr = std::unique_ptr<Message>;

/// First in, first out, without allocating.
class MessageQueue {
 public:
  MessageQueue() = default;
  MessageQueue(const MessageQueue&) = delete;
  MessageQueue& operator=(const MessageQueue&) = delete;
  ~MessageQueue() { clear(); }

  bool empty() const { return front_ == nullptr; }
  Message& front() const { return *front_; }

  void push(MessagePtr message) {
    message->next_ = nullptr;
    *end_ = message.release();
    end_ = &(*end_)->next_;
  }

  /// Null if empty.
  MessagePtr pop() {
    if (empty()) return nullptr;
    MessagePtr message(front_);
    front_ = front_->next_;
    if (empty()) end_ = &front_;
    return message;
  }

  void clear() {
    while (!empty()) pop();
  }

 private:
  Message* front_ = nullptr;
  Message** end_ = &front_;
};

}  // namespace ksim::sim
