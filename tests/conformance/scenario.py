"""Scenario files, read independently of ksim so that a misreading on either side shows."""

import copy
import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from . import paths
from .release import NEWEST, Release

Document = dict[str, Any]

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
NOT_BEHAVIOUR = ("name", "about", "seed", "expect", "variants")
NARRATION = {"say", "ask"}


class HarnessError(Exception):
    """Bad usage, or something that the harness needs is missing or broken."""


class NotComparableError(Exception):
    """The scenario asks for something that cannot be repeated on real Kafka."""


@dataclass(frozen=True)
class Step:
    verb: str
    argument: Any
    remember_as: str | None = None

    @staticmethod
    def parse(item: Document) -> "Step":
        verbs = [key for key in item if key != "as"]
        if len(verbs) != 1:
            raise HarnessError(f"a step needs exactly one verb: {item}")
        argument = item[verbs[0]]
        inner = argument.get("as") if isinstance(argument, dict) else None
        return Step(verbs[0], argument, item.get("as", inner))

    def __str__(self) -> str:
        return yaml.safe_dump(
            [{self.verb: self.argument}], default_flow_style=True, width=999, sort_keys=False
        )[2:-3]


@dataclass(frozen=True)
class Scenario:
    """One variant of one file, with its parameters filled in and its narration left out."""

    path: Path
    variant: str
    document: Document
    setup: Document = field(default_factory=dict)  # `kafka`, `coordinator` or `controllers`, over the file's

    @property
    def name(self) -> str:
        return f"{self.path.stem}.{self.variant}" if self.variant else self.path.stem

    @property
    def title(self) -> str:
        """Such as zombie-leader.acks-all+3.9+zookeeper."""
        return "+".join([self.name, *map(str, self.setup.values())])

    @property
    def release(self) -> Release:
        if (release := Release.parse(self.document.get("kafka", NEWEST))) is None:
            raise NotComparableError(f"the harness cannot run Kafka {self.document['kafka']}")
        return release

    @property
    def coordinator(self) -> str:
        return str(self.section("cluster").get("coordinator", self.release.default_coordinator))

    @property
    def controllers(self) -> list[str]:
        """The hosts of the voters or ZooKeeper servers."""
        return [f"controller-{number + 1}" for number in range(self.section("cluster").get("controllers", 1))]

    @property
    def steps(self) -> list[Step]:
        return [Step.parse(item) for item in self.document["steps"]]

    @property
    def fingerprint(self) -> str:
        """Changes when the steps or settings do, which is when a recording goes stale."""
        behaviour = {key: value for key, value in self.document.items() if key not in NOT_BEHAVIOUR}
        return hashlib.sha256(json.dumps(behaviour, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def brokers(self) -> dict[int, Document]:
        brokers = self.section("cluster").get("brokers", 3)
        if isinstance(brokers, int):
            return {number: {} for number in range(1, brokers + 1)}
        listed = [broker if isinstance(broker, dict) else {"id": broker} for broker in brokers]
        return {broker["id"]: broker for broker in listed}

    def section(self, name: str) -> Document:
        return self.document.get(name) or {}


def broker_host(broker: int | str) -> str:
    return f"broker-{broker}"


def seconds(duration: str) -> float:
    if not re.fullmatch(r"([\d.]+(ns|us|ms|s|m|h|d))+", str(duration)):
        raise HarnessError(f"not a duration: {duration}")
    return sum(float(count) * SECONDS[unit] for count, unit in re.findall(r"([\d.]+)([a-z]+)", duration))


def byte_count(size: object) -> int:
    match = re.fullmatch(r"(\d+)(?:([kKMG])(i?))?B?", str(size))
    if not match:
        raise HarnessError(f"not a size: {size}")
    power = "KMG".index(match[2].upper()) + 1 if match[2] else 0
    return int(int(match[1]) * (1024 if match[3] else 1000) ** power)


def find(name: str) -> Path:
    """A file, or the name of a scenario in the catalogue or of the harness."""
    folders = (paths.CATALOG, paths.HAND_WRITTEN, paths.GENERATED)
    for candidate in (Path(name), *(folder / f"{name}.yaml" for folder in folders)):
        if candidate.is_file():
            return candidate.resolve()
    raise HarnessError(f"{name}: no such file or scenario")


def load(
    path: Path, defaults_of: Callable[[Release], Document], setup: Document | None = None
) -> list[Scenario]:
    """The scenario itself, then its variants. A release's defaults say which settings belong to whom."""
    try:
        document = yaml.load(path.read_text(), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise HarnessError(f"{path}: {error}") from error
    if not isinstance(document, dict) or not {"topics", "steps"} <= document.keys():
        raise HarnessError(f"{path}: a scenario needs `topics` and `steps`")
    variants = {"": {}, **(document.get("variants") or {})}
    return [
        _resolve(Scenario(path, name, document), it, defaults_of, setup or {})
        for name, it in variants.items()
    ]


def _resolve(
    raw: Scenario, variant: Document, defaults_of: Callable[[Release], Document], setup: Document
) -> Scenario:
    document = copy.deepcopy(raw.document)
    document["expect"] = variant.get("expect", document.get("expect"))
    settings = {}
    for key, value in ((variant.get("set") or {}) | setup).items():
        if key in (document.get("params") or {}):
            document["params"][key] = value
        elif key == "kafka":
            document[key] = value
        elif key in ("coordinator", "controllers"):
            document.setdefault("cluster", {})[key] = value
        else:
            settings[key] = value
    params = document.pop("params", None) or {}
    release = Release.parse(_expand(document.get("kafka"), params)) or NEWEST
    for key, value in settings.items():
        _override(document, key, value, defaults_of(release))
    return Scenario(raw.path, raw.variant, _expand(document, params), setup)


def _override(document: Document, qualified_key: str, value: Any, defaults: Document) -> None:
    only, _, key = qualified_key.rpartition(":")
    owners = [
        (name, scope, entity)
        for scope in ("topic", "producer", "consumer")
        for name, entity in (document.get(f"{scope}s") or {}).items()
    ]
    applied = False
    if key in defaults["broker"] and only in ("", "cluster"):
        owners.append(("cluster", "broker", document.setdefault("cluster", {})))
    for name, scope, entity in owners:
        if only in ("", name) and key in defaults[scope]:
            entity.setdefault("config", {})[key] = value
            applied = True
    if not applied:
        document.setdefault("unapplied-overrides", []).append(qualified_key)


def _expand(value: Any, params: Document) -> Any:
    if isinstance(value, dict):
        return {key: _expand(item, params) for key, item in value.items()}
    if isinstance(value, list):
        return [
            _expand(item, params)
            for item in value
            if not (isinstance(item, dict) and NARRATION & item.keys())
        ]
    if isinstance(value, str) and value.startswith("$"):
        return params.get(value[1:], value)
    return value
