"""Runs a scenario on ksim, and reads its result, trace and exported logs."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .observation import Observation, partition_entry
from .release import NEWEST, Release
from .scenario import Document, HarnessError, Scenario, broker_host
from .segments import NO_EPOCH, read_records, summarise

BROKER_CHANGES = {"registered_unclean": "registered", "session_expired": "fenced", "shut_down": "fenced"}
BROKER_CHANGES |= {"shutting_down": "shutting-down"}
BROKER_CHANGES |= {"znode_created": "joined", "znode_expired": "left", "znode_closed": "left"}
EVENTS = ("RunStarted", "StepBegan", "SettlingBegan", "ProcessStarted", "Controller", "Committed", "Roll")


class Ksim:
    def __init__(self, program: Path) -> None:
        self._program = program

    def settings(self, release: Release) -> list[Document]:
        settings: list[Document] = self.run(
            "settings", *([] if release == NEWEST else ["--kafka", str(release)])
        )
        return settings

    def wall_s(self, scenario: Scenario) -> float:
        """Of the whole process, with no trace."""
        began = time.perf_counter()
        self._run_scenario(scenario)
        return time.perf_counter() - began

    def observe(self, scenario: Scenario, seed: int) -> Observation:
        with tempfile.TemporaryDirectory(prefix="ksim-conformance-") as folder:
            trace, logs = Path(folder, "trace.jsonl"), Path(folder, "logs")
            result = self._run_scenario(
                scenario, "--seed", str(seed), "--trace", trace, "--export-logs", logs
            )
            with trace.open() as lines:
                timeline = _timeline(
                    json.loads(line) for line in lines if any(name in line for name in EVENTS)
                )
            replicas = {
                name: {
                    broker: _replica(replica, logs / f"broker-{broker}" / name, scenario.release)
                    for broker, replica in partition["replicas"].items()
                    if (logs / f"broker-{broker}" / name).exists()
                }
                for name, partition in result["partitions"].items()
            }
        consumers = {
            name: {key: consumer[key] for key in ("read", "reread", "vanished")}
            for name, consumer in result["consumers"].items()
        }
        return Observation(timeline, result["ledger"], consumers, replicas, result["failures"], wall_s=0)

    def _run_scenario(self, scenario: Scenario, *options: str | Path) -> Any:
        variant = ["--variant", scenario.variant] if scenario.variant else []
        setup = [word for key, value in scenario.setup.items() for word in ("--set", f"{key}={value}")]
        return self.run("run", scenario.path, *variant, *setup, *options)

    def run(self, *arguments: str | Path) -> Any:
        if not self._program.is_file():
            raise HarnessError(f"{self._program} is missing; run ./dev build")
        done = subprocess.run(
            [self._program, *arguments, "--json"], capture_output=True, text=True, check=False
        )
        if done.returncode not in (0, 1) or not done.stdout:
            raise HarnessError(f"ksim exited with {done.returncode}: {done.stderr[-2000:]}")
        return json.loads(done.stdout)


def _replica(offsets: Document, directory: Path, release: Release) -> Document:
    records = read_records(directory, offsets["log_start"])
    if not release.stores_leader_epochs:  # ksim's batches have the field whatever the release
        records = [replace(record, leader_epoch=NO_EPOCH) for record in records]
    return {key: offsets[key] for key in ("log_start", "hw", "leo")} | {"records": summarise(records)}


def _timeline(trace: Iterable[Document]) -> list[Document]:
    events = list(trace)
    zero = next((event["at_ns"] for event in events if event["event"] == "RunStarted"), 0)
    first_replicas: dict[str, list[int]] = {}
    return [
        {"at_ms": (event["at_ns"] - zero) // 10**6} | entry
        for event in events
        for entry in _entries(event, first_replicas)
    ]


def _entries(event: Document, first_replicas: dict[str, list[int]]) -> Iterator[Document]:
    match event["event"]:
        case "StepBegan" if event["depth"] == 0:
            yield {"step": event["verb"]}
        case "RollReached":
            yield {"step": "start" if event["started"] else "stop"}
        case "SettlingBegan":
            yield {"step": "settle"}
        case "ControllerActive" if event["host"].startswith("controller-"):
            yield {"controller": "activated", "host": event["host"], "epoch": event["epoch"]}
        case "ZkControllerChanged" if event["broker"] >= 0:
            yield {"controller": "activated", "host": broker_host(event["broker"])}
        case "ProcessStarted" if event["host"].startswith("controller-"):
            yield {"controller": "booted", "host": event["host"]}
        case "ProcessStarted" if event["host"].startswith("broker-"):
            yield {"broker": int(event["host"].removeprefix("broker-")), "change": "booted"}
        case "BrokerCommitted":
            yield {"broker": event["broker"], "change": BROKER_CHANGES.get(event["change"], event["change"])}
        case "PartitionCommitted":
            name, replicas = event["partition"], event["replicas"]
            if event["reason"] == "created":
                first_replicas[name] = replicas
            yield partition_entry(name, event | {"ar": replicas}, first_replicas[name])
