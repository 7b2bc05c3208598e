"""The real processes of one run, and what is known of their state."""

import asyncio
import functools
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..scenario import Document, HarnessError, Scenario
from ..segments import Record, read_records
from .installation import Installation
from .jvm import Jvm
from .ledger import Logs, Reader, Send
from .metadata import Metadata
from .network import KAFKA_PORT, Network
from .proxy import Proxy
from .storage import Storage

CONTROLLER = "controller-1"
CONTROLLER_ID = 9001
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


def broker_host(broker: int | str) -> str:
    return f"broker-{broker}"


class Cluster:
    def __init__(
        self, scenario: Scenario, kafka: Installation, scratch: Path, logs: Path, proxied: bool
    ) -> None:
        self.scenario = scenario
        self.brokers = {broker_host(number): number for number in scenario.brokers}
        self.clients = [*scenario.section("producers"), *scenario.section("consumers")]
        self.network = Network([*self.brokers, CONTROLLER, ADMIN, *self.clients], proxied)
        self.proxy = Proxy(self.network.addresses, self.notify)
        self.metadata = Metadata()
        self.jvms: dict[str, Jvm] = {}
        self.storage: dict[str, Storage] = {}
        self.offsets: dict[str, Document] = {host: {} for host in self.brokers}  # as last reported
        self.sends: list[Send] = []
        self.readers = {name: Reader() for name in scenario.section("consumers")}
        self.timeline: list[Document] = []  # at_ms is wall-clock time
        self.watchers: list[Callable[[], None]] = []
        self._kafka, self._scratch, self._logs = kafka, scratch, logs
        (scratch / "hosts").write_text(self.network.hosts_file())
        self._add_servers()
        self._add_clients()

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

    def _add_servers(self) -> None:
        common = {
            **FRUGAL,
            "controller.quorum.voters": f"{CONTROLLER_ID}@{CONTROLLER}:{KAFKA_PORT}",
            "controller.listener.names": "CONTROLLER",
            **self.scenario.section("cluster").get("config", {}),
        }
        self._add_server(CONTROLLER, CONTROLLER_ID, "controller", "CONTROLLER", common)
        for number, broker in self.scenario.brokers.items():
            rack = {"broker.rack": broker["rack"]} if "rack" in broker else {}
            self._add_server(
                broker_host(number), number, "broker", "PLAINTEXT", common | rack | broker.get("config", {})
            )

    def _add_server(self, host: str, node_id: int, role: str, listener: str, settings: Document) -> None:
        storage = self.storage[host] = Storage(self._scratch / host, node_id, self._kafka.formatted_storage)
        identity = {
            "process.roles": role,
            "node.id": node_id,
            "listeners": f"{listener}://{host}:{KAFKA_PORT}",
        }
        jvm = self._add_jvm(host, "Server", settings | identity | {"log.dirs": storage.logs})
        jvm.environment = {
            "LD_PRELOAD": str(self._kafka.fsync_recorder),
            "KSIM_LOGS": str(storage.logs),
            "KSIM_SYNCED": str(storage.synced),
        }

    def _add_clients(self) -> None:
        segment = self.storage[CONTROLLER].logs / "__cluster_metadata-0" / f"{0:020}.log"
        self._add_jvm(ADMIN, "Admin", self._client_settings(self.scenario.section("admin")), str(segment))
        for section, main_class in (("producers", "Producer"), ("consumers", "Consumer")):
            for name, client in self.scenario.section(section).items():
                self._add_jvm(name, main_class, self._client_settings(client))

    def _client_settings(self, client: Document) -> Document:
        settings = {"metric.reporters": "", **client.get("config", {})}
        servers = (
            re.findall(r"(\d+)(?::\d+)?", str(settings.get("bootstrap.servers", ""))) or self.scenario.brokers
        )
        return settings | {"bootstrap.servers": [f"{broker_host(broker)}:{KAFKA_PORT}" for broker in servers]}

    def _add_jvm(self, host: str, main_class: str, settings: Document, *arguments: str) -> Jvm:
        if host in self.jvms:
            raise HarnessError(f"two nodes are called {host}")
        file = self._scratch / f"{host}.properties"
        file.write_text("".join(f"{key}={_property(value)}\n" for key, value in settings.items()))
        java = self._kafka.java(
            f"-Djdk.net.hosts.file={self._scratch}/hosts", main_class, str(file), *arguments
        )
        on_event = functools.partial(self._on_event, host)
        self.jvms[host] = Jvm(host, [*Network.inside(host), *java], self._logs / f"{host}.log", on_event)
        return self.jvms[host]

    def _on_event(self, host: str, event: str, fields: Document) -> None:
        match event:
            case "booted" if host in self.brokers:
                self.note({"broker": self.brokers[host], "change": "booted"}, fields["wall_ms"])
                self.offsets[host] = {}
            case "replicas":
                self.offsets[host] = fields
            case "activated":
                self.note({"controller": "activated"}, fields["wall_ms"])
            case "metadata":
                for entry in self.metadata.replay(fields["records"]):
                    self.note(entry, fields["wall_ms"])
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


def topic_arguments(name: str, topic: Document) -> list[str]:
    """As driver/Admin.java reads them."""
    settings = [f"{key}={_property(value)}" for key, value in topic.get("config", {}).items()]
    return [name, *map(_property, topic["replicas"]), *settings]
