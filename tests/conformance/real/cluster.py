"""The real processes of one run, and what is known of their state."""

import asyncio
import functools
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..release import Release
from ..scenario import Document, HarnessError, Scenario, broker_host
from ..segments import Record, read_records
from . import kraft, zookeeper
from .installation import Installation
from .jvm import Jvm
from .ledger import Logs, Reader, Send
from .network import KAFKA_PORT, Network
from .proxy import Proxy
from .storage import Storage, ZooKeeperStorage

ADMIN = "admin"
# Fewer threads and smaller buffers. None of these changes what Kafka does with a small workload.
FRUGAL = {
    "num.network.threads": 1,
    "num.io.threads": 3,
    "background.threads": 3,
    "group.coordinator.threads": 1,
    "log.cleaner.dedupe.buffer.size": 2 << 20,
    "metrics.jmx.exclude": ".*",
}


class Cluster:
    def __init__(
        self, scenario: Scenario, kafka: Installation, scratch: Path, logs: Path, proxied: bool
    ) -> None:
        self.scenario = scenario
        self.brokers = {broker_host(number): number for number in scenario.brokers}
        self.spares = {broker_host(number) for number, it in scenario.brokers.items() if it.get("spare")}
        self.clients = [*scenario.section("producers"), *scenario.section("consumers")]
        self.network = Network([*self.brokers, *scenario.controllers, ADMIN, *self.clients], proxied)
        self.proxy = Proxy(self.network.addresses, self.notify)
        self.jvms: dict[str, Jvm] = {}
        self.storage: dict[str, Storage] = {}
        self.offsets: dict[str, Document] = {host: {} for host in self.brokers}  # as last reported
        self.sends: list[Send] = []
        self.readers = {name: Reader() for name in scenario.section("consumers")}
        self.timeline: list[Document] = []  # at_ms is wall-clock time
        self.watchers: list[Callable[[], None]] = []
        self._following: set[str] = set()  # the voters that have learnt of a commit since they started
        self._kafka, self._scratch, self._logs = kafka, scratch, logs
        (scratch / "hosts").write_text(self.network.hosts_file())
        # Java 8 has no other way to be told names. Only this run's mount namespace sees the change.
        subprocess.run(["mount", "--bind", scratch / "hosts", "/etc/hosts"], check=True)
        self.metadata = self._add_zookeeper() if scenario.coordinator == "zookeeper" else self._add_kraft()
        self._add_clients()

    async def follow_zookeeper(self) -> None:
        while isinstance(self.metadata, zookeeper.Znodes):
            await asyncio.sleep(zookeeper.POLL_INTERVAL_S)
            if entries := self.metadata.poll():
                self.timeline += entries
                self.notify()

    def note(self, entry: Document, wall_ms: int | None = None) -> None:
        self.timeline.append({"at_ms": wall_ms or round(time.time() * 1000)} | entry)

    def notify(self) -> None:
        for watcher in list(self.watchers):
            watcher()

    async def until(self, holds: Callable[[], bool], limit_s: float) -> bool:
        """Looks after every reported change. False if the time runs out."""
        held = asyncio.Event()

        def look() -> None:
            if holds():
                held.set()

        self.watchers.append(look)
        try:
            look()
            await asyncio.wait_for(held.wait(), limit_s)
        except TimeoutError:
            return False
        finally:
            self.watchers.remove(look)
        return True

    async def refresh_offsets(self) -> None:
        awake = [jvm for host in self.brokers if (jvm := self.jvms[host]).running and not jvm.paused]
        await asyncio.gather(*(jvm.call("sample") for jvm in awake))

    def is_ready(self, broker: str) -> bool:
        # After a quick restart the controller still lists the old incarnation as unfenced.
        own = [entry for entry in self.in_order() if entry.get("broker") == self.brokers[broker]]
        return bool(own) and own[-1]["change"] in ("unfenced", "joined")

    def has_rejoined_quorum(self, voter: str) -> bool:
        return voter in self._following

    def in_order(self) -> list[Document]:
        return sorted(self.timeline, key=lambda entry: entry["at_ms"])

    def upgrade(self, host: str, release: Release) -> None:
        """From its next start."""
        self.jvms[host].command = [
            *Network.inside(host),
            *Installation(release).java(*self.jvms[host].command[-2:]),
        ]

    def partition(self, name: str) -> Document | None:
        """As in ksim's result: the controller's state, with the offsets of the leader that it names."""
        if (state := self.metadata.partitions.get(name)) is None:
            return None
        replicas = {
            broker: it for broker in state["ar"] if (it := self.offsets[broker_host(broker)].get(name))
        }
        osr = [broker for broker in state["ar"] if broker not in state["isr"]]
        leader: Document = replicas.get(state["leader"], {})
        return leader | state | {"osr": osr, "replicas": replicas}

    def records(self, broker: int, partition: str) -> list[Record]:
        host = broker_host(broker)
        log_start = self.offsets[host].get(partition, {}).get("log_start", 0)
        return read_records(self.storage[host].logs / partition, log_start)

    def leader_logs(self) -> tuple[Logs, dict[str, int]]:
        """Also gives the log start offset of every partition."""
        partitions = {name: self.partition(name) or {} for name in self.metadata.partitions}
        logs = {
            name: self.records(it["leader"], name)
            for name, it in partitions.items()
            if it["leader"] is not None
        }
        return logs, {name: it.get("log_start", 0) for name, it in partitions.items()}

    def _add_kraft(self) -> kraft.MetadataLog:
        voters, template = self.scenario.controllers, self._kafka.formatted_storage
        quorum = kraft.quorum_settings(voters)
        for node_id, host in enumerate(voters, kraft.FIRST_VOTER_ID):
            self.storage[host] = Storage(self._scratch / host, node_id, template)
            identity = {"process.roles": "controller", "node.id": node_id}
            self._add_kafka(host, "Controller", "CONTROLLER", quorum | identity)
        self._add_brokers(template, "node.id", quorum | {"process.roles": "broker"})
        return kraft.MetadataLog(voters)

    def _add_zookeeper(self) -> zookeeper.Znodes:
        servers = self.scenario.controllers
        for number, host in enumerate(servers, 1):
            storage = self.storage[host] = ZooKeeperStorage(self._scratch / host, number, None)
            self._add_server(host, "EnsembleMember", zookeeper.server_settings(servers, storage.logs))
        self._add_brokers(None, "broker.id", {"zookeeper.connect": zookeeper.connect_string(servers)})
        return zookeeper.Znodes([self.storage[host].logs for host in servers])

    def _add_brokers(self, template: Path | None, id_setting: str, common: Document) -> None:
        for number, broker in self.scenario.brokers.items():
            host = broker_host(number)
            self.storage[host] = Storage(self._scratch / host, number, template)
            rack = {"broker.rack": broker["rack"]} if "rack" in broker else {}
            self._add_kafka(
                host, "Broker", "PLAINTEXT", common | rack | broker.get("config", {}) | {id_setting: number}
            )

    def _add_kafka(self, host: str, main_class: str, listener: str, own: Document) -> None:
        place = {"listeners": f"{listener}://{host}:{KAFKA_PORT}", "log.dirs": self.storage[host].logs}
        self._add_server(
            host, main_class, FRUGAL | self.scenario.section("cluster").get("config", {}) | own | place
        )

    def _add_server(self, host: str, main_class: str, settings: Document) -> None:
        self._add_jvm(host, main_class, settings).environment = {
            "LD_PRELOAD": str(self._kafka.fsync_recorder),
            "KSIM_LOGS": str(self.storage[host].logs),
            "KSIM_SYNCED": str(self.storage[host].synced),
        }

    def _add_clients(self) -> None:
        admin = self._client_settings(self.scenario.section("admin"))
        if not self.scenario.release.has_full_admin_client:
            admin["zookeeper.connect"] = zookeeper.connect_string(self.scenario.controllers)
        self._add_jvm(ADMIN, "Admin", admin)
        for section, main_class in (("producers", "Producer"), ("consumers", "Consumer")):
            for name, client in self.scenario.section(section).items():
                self._add_jvm(name, main_class, self._client_settings(client))

    def _client_settings(self, client: Document) -> Document:
        settings = {"metric.reporters": "", **client.get("config", {})}
        servers = re.findall(r"(\d+)(?::\d+)?", str(settings.get("bootstrap.servers", ""))) or [
            number for host, number in self.brokers.items() if host not in self.spares
        ]
        return settings | {"bootstrap.servers": [f"{broker_host(broker)}:{KAFKA_PORT}" for broker in servers]}

    def _add_jvm(self, host: str, main_class: str, settings: Document) -> Jvm:
        if host in self.jvms:
            raise HarnessError(f"two nodes are called {host}")
        file = self._scratch / f"{host}.properties"
        file.write_text("".join(f"{key}={_property(value)}\n" for key, value in settings.items()))
        java = self._kafka.java(main_class, str(file))
        on_event = functools.partial(self._on_event, host)
        self.jvms[host] = Jvm(host, [*Network.inside(host), *java], self._logs / f"{host}.log", on_event)
        return self.jvms[host]

    def _on_event(self, host: str, event: str, fields: Document) -> None:
        match event:
            case "booted" if host in self.brokers:
                self.note({"broker": self.brokers[host], "change": "booted"}, fields["wall_ms"])
                self.offsets[host] = {}
            case "booted" if host in self.scenario.controllers:
                self.note({"controller": "booted", "host": host}, fields["wall_ms"])
            case "replicas":
                self.offsets[host] = fields
            case "metadata" if isinstance(self.metadata, kraft.MetadataLog):
                self.timeline += self.metadata.replay(fields)
                self._following.add(host)
            case "exited":
                self._following.discard(host)
            case "retry":
                for send in self.sends:
                    if send.pending and send.producer == host:
                        send.retries.append(fields)
            case "read":
                self.readers[host].reads[fields["partition"], fields["offset"], fields["value"]] += 1
            case "positions":
                self.readers[host].positions = fields
        self.notify()


def _property(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_property, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def setting_arguments(settings: Document) -> list[str]:
    """As driver/Admin.java reads them."""
    return [f"{key}={_property(value)}" for key, value in settings.items()]


def topic_arguments(name: str, topic: Document) -> list[str]:
    return [name, *map(_property, topic["replicas"]), *setting_arguments(topic.get("config", {}))]
