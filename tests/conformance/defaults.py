"""The defaults of a real release's settings, and ksim's against them."""

import json
from pathlib import Path

from . import paths
from .scenario import Document, HarnessError


def path_of(release: str) -> Path:
    return paths.RECORDINGS / release / "defaults.json"


def recorded(release: str) -> Document:
    """Scope -> setting -> default, as Kafka prints it."""
    if not path_of(release).exists():
        raise HarnessError(
            f"nothing is recorded for Kafka {release}; run ./dev conformance --record --kafka {release}"
        )
    defaults: Document = json.loads(path_of(release).read_text())["defaults"]
    return defaults


def differences(kafka: Document, modelled: list[Document]) -> list[str]:
    found = [] if modelled else ["ksim lists no settings"]
    for setting in modelled:
        scope, name = setting["scope"], setting["name"]
        if name not in kafka[scope]:
            found.append(f"{scope} {name}: Kafka has no such setting")
        elif (kafka[scope][name] or "") != (setting["default"] or ""):
            found.append(f"{scope} {name}: Kafka {kafka[scope][name]!r}, ksim {setting['default']!r}")
    return found
