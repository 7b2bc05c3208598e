#include "broker/controller/zookeeper/broker_context.hpp"

namespace ksim {

std::vector<ZkAnswer> ZkBrokerContext::read_each(std::string_view parent,
                                                 const std::vector<std::string>& names, bool watch) {
  std::vector<ZkQuery> queries;
  queries.reserve(names.size());
  for (const std::string& name : names) queries.push_back({ZkLook::data, znode::child(parent, name), watch});
  return zookeeper.read(std::move(queries));
}

bool ZkBrokerContext::try_to_register() {
  const std::string path = znode::child(znode::brokers, std::to_string(id.value));
  znode::Broker broker{{id, process.host().name(), 9092}};
  if (!rack.empty()) broker.endpoint.rack = rack;
  for (;;) {
    const ZkCode code =
        write(znode::create(path, wire::encode(broker), ZkOperation::Kind::create_ephemeral)).code;
    if (code == ZkCode::no_node) return false;
    const ZkAnswer found = read({ZkLook::exists, path});
    if (found.code != ZkCode::ok) continue;
    if (found.owner != zookeeper.session()) return false;
    epoch = BrokerEpoch(found.created.value);
    return true;
  }
}

ProducerId ZkBrokerContext::claim_producer_ids() {
  for (;;) {
    const ZkAnswer latest = read({ZkLook::data, znode::producer_ids});
    const std::int64_t first = znode::decode<znode::Number>(latest).value_or(znode::Number{}).number;
    const std::string next = wire::encode(znode::Number{first + zk_producer_id_block});
    const ZkMulti claim = latest.code == ZkCode::ok ? znode::set(znode::producer_ids, next, latest.version)
                                                    : znode::create(znode::producer_ids, next);
    if (write(claim).code == ZkCode::ok) return ProducerId(first);
  }
}

}  // namespace ksim
