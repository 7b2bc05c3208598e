#include "broker/controller/zookeeper/link/start_up.hpp"

#include <fmt/format.h>

#include "broker/controller/topic_admin.hpp"
#include "broker/log/checkpoint_file.hpp"

namespace ksim {

std::optional<std::string> join_cluster(ZkBrokerContext& self, sim::Disk& disk) {
  std::vector<ZkMulti> creations;
  for (const char* path :
       {"/brokers", "/admin", "/config", "/cluster", znode::brokers, znode::topics, znode::deletions,
        znode::isr_changes, znode::topic_settings, znode::broker_settings, znode::setting_changes}) {
    creations.push_back(znode::create(path));
  }
  sim::Random random = self.process.random("cluster-id");
  creations.push_back(znode::create(znode::cluster, format_uuid(random_uuid(random))));
  creations.push_back(znode::create(znode::controller_epoch, wire::encode(znode::Number{0})));
  self.zookeeper.write(std::move(creations));
  if (!self.config.has.cluster_id_check) return std::nullopt;

  const std::string id = self.read({ZkLook::data, znode::cluster}).data;
  const std::string properties = fmt::format("broker.id={}\ncluster.id={}\nversion=0\n", self.id.value, id);
  disk.access();
  const sim::FileRef stored = disk.root().find_file("meta.properties");
  if (stored == nullptr) {
    replace_file(disk.root(), "meta.properties", sim::Bytes::copy_of(properties));
  } else if (stored->read_text() != properties) {
    return "the cluster id in its meta.properties is not ZooKeeper's (InconsistentClusterIdException)";
  }
  return std::nullopt;
}

}  // namespace ksim
