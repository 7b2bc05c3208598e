"""What one run did, in the same form for Kafka and ksim. A recording is one of these as a file."""

import json
import os
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from . import paths
from .scenario import Document, Scenario


@dataclass
class Observation:
    # In order, each with `at_ms` since the first step began, and one of:
    #   step: the verb of a top-level step that began, or "settle"
    #   controller: "activated", or "booted" for a voter or ZooKeeper server; host; with KRaft, epoch
    #   broker, change: booted, registered, unfenced, shutting-down or fenced; with ZooKeeper, joined or left
    #   partition, leader, leader_epoch, isr, elr; once reassigned, ar
    timeline: list[Document]
    ledger: Document
    consumers: dict[str, Document]
    # Partition -> broker -> log_start, hw, leo and `records`, which is described in segments.py.
    replicas: dict[str, dict[str, Document]]
    # The scenario's own steps and expectations that did not hold.
    failures: list[str]
    wall_s: float


def partition_entry(name: str, state: Document, first_replicas: list[int]) -> Document:
    return {
        "partition": name,
        "leader": None if state["leader"] in (None, -1) else state["leader"],
        "leader_epoch": state["leader_epoch"],
        "isr": sorted(state["isr"]),
        "elr": sorted(state["elr"]),
    } | ({} if state["ar"] == first_replicas else {"ar": state["ar"]})


@dataclass
class Recording:
    kafka: str
    command: str
    fingerprint: str
    observation: Observation

    @staticmethod
    def path(scenario: Scenario) -> Path:
        return paths.RECORDINGS / str(scenario.release) / f"{scenario.title}.json"

    @staticmethod
    def read(path: Path) -> "Recording":
        fields = json.loads(path.read_text())
        return Recording(
            fields.pop("kafka"), fields.pop("command"), fields.pop("fingerprint"), Observation(**fields)
        )

    def write(self, path: Path) -> None:
        fields = asdict(self)
        observed = fields.pop("observation")
        write_json(path, fields | observed)


def write_json(path: Path, document: Document) -> None:
    """Writes all or nothing, one fact a line so that a new recording makes a readable diff."""
    write_text(path, _layout(document, "") + "\n")


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    draft.write_text(text)
    draft.replace(path)


def _layout(value: Any, indent: str) -> str:
    flat = json.dumps(value)
    if len(flat) <= 130 or not isinstance(value, dict | list):
        return flat
    inner = indent + " "
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items()]
    else:
        lines = [inner + _layout(item, inner) for item in value]
    return flat[0] + "\n" + ",\n".join(lines) + "\n" + indent + flat[-1]
