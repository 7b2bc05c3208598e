"""The defaults of a real release's settings, and ksim's against them."""

import json
from pathlib import Path

from . import paths
from .release import NEWEST, Release
from .scenario import Document, HarnessError

# The rates are set only on a running broker, and the protocol's default names a step within a release.
NOT_COMPARED = {
    "leader.replication.throttled.rate",
    "follower.replication.throttled.rate",
    "inter.broker.protocol.version",
}


def path_of(release: Release) -> Path:
    return paths.RECORDINGS / str(release) / "defaults.json"


def recorded(release: Release) -> Document:
    """Scope -> setting -> default, as Kafka prints it."""
    if not path_of(release).exists():
        raise HarnessError(f"the defaults of Kafka {release} are missing; record a scenario on it")
    defaults: Document = json.loads(path_of(release).read_text())["defaults"]
    return defaults


def nearest(release: Release) -> Document:
    """Enough to read a scenario of a release that has no recordings."""
    return recorded(release if path_of(release).exists() else NEWEST)


def releases() -> list[Release]:
    return sorted(it for folder in paths.RECORDINGS.iterdir() if (it := Release.parse(folder.name)))


def differences(kafka: Document, modelled: list[Document]) -> list[str]:
    found = [] if modelled else ["ksim lists no settings"]
    for setting in modelled:
        scope, name = setting["scope"], setting["name"]
        if name in NOT_COMPARED:
            continue
        if name not in kafka[scope]:
            found.append(f"{scope} {name}: Kafka has no such setting")
        elif (kafka[scope][name] or "") != (setting["default"] or ""):
            found.append(f"{scope} {name}: Kafka {kafka[scope][name]!r}, ksim {setting['default']!r}")
    return found
