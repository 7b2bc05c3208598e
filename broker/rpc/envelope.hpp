#pragma once

#include <cstdint>
#include <memory>

#include "broker/protocol/api_keys.hpp"
#include "broker/wire/round_trip.hpp"
#include "broker/wire/size.hpp"
#include "sim/kernel/assert.hpp"
#include "sim/net/socket.hpp"

namespace ksim {

enum class MessageKind : std::uint8_t { request, response };

template <class Body>
inline constexpr MessageKind kind_of =
    requires { typename Body::Response; } ? MessageKind::request : MessageKind::response;

/// "FetchRequest" and the like.
sim::MessageType message_type(ApiKey api, MessageKind kind);

/// Every message between Kafka's processes: the header of a request or response.
class Envelope : public sim::Message {
 public:
  Envelope(ApiKey api_key, MessageKind message_kind, sim::MessageType message_type)
      : Message(message_type), api(api_key), kind(message_kind) {}

  /// The same message after encoding and decoding.
  virtual sim::MessagePtr through_wire() const = 0;

  ApiKey api;
  MessageKind kind;
  std::int32_t correlation_id = 0;
};

template <class Body>
class Packet final : public Envelope {
 public:
  Packet() : Envelope(Body::api, kind_of<Body>, packet_type()) {}

  sim::MessagePtr through_wire() const override {
    auto copy = std::make_unique<Packet>();
    copy->body = round_trip(body);
    copy->correlation_id = correlation_id;
    copy->size = size;
    return copy;
  }

  Body body;

 private:
  static sim::MessageType packet_type() {
    static const sim::MessageType constant = message_type(Body::api, kind_of<Body>);
    return constant;
  }
};

template <class Body>
using PacketPtr = std::unique_ptr<Packet<Body>>;

/// Fill `body` in place: moving a message's inline arrays is not free.
template <class Body>
PacketPtr<Body> make_packet() {
  return std::make_unique<Packet<Body>>();
}

template <class Body>
PacketPtr<Body> make_packet(Body body) {
  auto packet = make_packet<Body>();
  packet->body = std::move(body);
  return packet;
}

inline const Envelope& envelope_of(const sim::Message& message) {
  return static_cast<const Envelope&>(message);
}

template <class Body>
const Body& body_of(const sim::Message& message) {
  KSIM_ASSERT(envelope_of(message).api == Body::api && envelope_of(message).kind == kind_of<Body>);
  return static_cast<const Packet<Body>&>(message).body;
}

/// Null stays null.
template <class Body>
PacketPtr<Body> packet_cast(sim::MessagePtr message) {
  if (message != nullptr) body_of<Body>(*message);
  return PacketPtr<Body>(static_cast<Packet<Body>*>(message.release()));
}

template <class Body>
void send_packet(sim::Socket& socket, PacketPtr<Body> packet, std::int32_t correlation_id) {
  packet->correlation_id = correlation_id;
  packet->size = static_cast<std::uint32_t>(wire_size(packet->body));
  socket.send(std::move(packet));
}

/// For sim::Network::set_transcoder().
inline sim::MessagePtr through_wire(const sim::MessagePtr& message) {
  return envelope_of(*message).through_wire();
}

}  // namespace ksim
