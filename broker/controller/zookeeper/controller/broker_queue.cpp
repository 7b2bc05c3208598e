#include "broker/controller/zookeeper/controller/broker_queue.hpp"

namespace ksim {

BrokerQueue::~BrokerQueue() {
  line_->closed = true;
  line_->channel.close();
}

void BrokerQueue::push(Item item) {
  line_->items.push_back(std::move(item));
  if (line_->items.size() == 1) line_->process.spawn([line = line_] { drain(*line); });
}

void BrokerQueue::drain(Line& line) {
  while (!line.items.empty() && !line.closed) {
    const std::optional<ErrorCode> error = line.items.front().attempt(line.channel);
    if (!error) {
      line.process.sleep(std::chrono::milliseconds(100));
      continue;
    }
    if (line.items.front().done && !line.closed) line.items.front().done(*error);
    line.items.pop_front();
  }
}

}  // namespace ksim
