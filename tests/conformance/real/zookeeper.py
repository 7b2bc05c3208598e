"""A ZooKeeper ensemble: its servers' settings, and Kafka's state, replayed from its transaction logs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..scenario import Document, broker_host
from .metadata import Metadata, commit_time_ms
from .transaction_log import EnsembleLog, Transaction, Write

CLIENT_PORT = 2181
TICK_MS = 2000
POLL_INTERVAL_S = 0.05


def connect_string(servers: list[str]) -> list[str]:
    return [f"{host}:{CLIENT_PORT}" for host in servers]


def server_settings(servers: list[str], data_directory: Path) -> Document:
    """The timers are those of ZooKeeper's sample configuration. One server runs standalone."""
    peers = {f"server.{number}": f"{host}:2888:3888" for number, host in enumerate(servers, 1)}
    return {
        "dataDir": data_directory,
        "clientPort": CLIENT_PORT,
        "tickTime": TICK_MS,
        "initLimit": 10,
        "syncLimit": 5,
        "maxClientCnxns": 0,
        "preAllocSize": 64,
        "admin.enableServer": False,
        **(peers if len(servers) > 1 else {}),
    }


class Znodes(Metadata):
    def __init__(self, data_directories: list[Path]) -> None:
        super().__init__()
        self._log = EnsembleLog(data_directories)
        self._sessions: dict[int, int] = {}  # of the registered brokers
        self._replicas: dict[str, list[int]] = {}

    def poll(self) -> list[Document]:
        """Returns the timeline entries of what has been committed since the last call."""
        return [
            {"at_ms": commit_time_ms(transaction.wall_ms)} | entry
            for transaction in self._log.newly_committed()
            for entry in self._replay(transaction)
        ]

    def _replay(self, transaction: Transaction) -> Iterator[Document]:
        for write in transaction.writes:
            yield from self._write(write, transaction.session)
        if transaction.closes_session:
            for broker in [it for it, session in self._sessions.items() if session == transaction.session]:
                yield self._deregister(broker)

    def _write(self, write: Write, session: int) -> Iterator[Document]:
        if broker := re.fullmatch(r"/brokers/ids/(\d+)", write.path):
            if write.data is None:
                yield self._deregister(int(broker[1]))
            elif int(broker[1]) not in self._sessions:
                self._sessions[int(broker[1])] = session
                yield self._change_broker(int(broker[1]), "joined")
        elif topic := re.fullmatch(r"/brokers/topics/([^/]+)", write.path):
            yield from self._assign(topic[1], write.data)
        elif not write.data:
            return
        elif state := re.fullmatch(r"/brokers/topics/([^/]+)/partitions/(\d+)/state", write.path):
            name, fields = f"{state[1]}-{state[2]}", json.loads(write.data)
            changes = {key: fields[key] for key in ("leader", "leader_epoch", "isr")}
            yield self._change_partition(name, changes | {"ar": self._replicas[name]})
        elif write.path == "/controller":
            self.controller = broker_host(json.loads(write.data)["brokerid"])
            yield {"controller": "activated", "host": self.controller}

    def _deregister(self, broker: int) -> Document:
        del self._sessions[broker]
        return self._change_broker(broker, "left")

    def _assign(self, topic: str, data: bytes | None) -> Iterator[Document]:
        if data is None:
            self._remove_topic(topic)
            return
        fields = json.loads(data)
        for number, replicas in fields["partitions"].items():
            name = f"{topic}-{number}"
            self._replicas[name] = replicas
            if name in self.partitions:
                moves = {
                    key: fields.get(f"{key}_replicas", {}).get(number, []) for key in ("adding", "removing")
                }
                yield self._change_partition(name, moves | {"ar": replicas})
