"""Which scenarios are compared when none is named."""

from collections.abc import Iterable
from pathlib import Path

from . import paths
from .scenario import Document, Scenario, load


def files() -> list[Path]:
    return [
        path
        for folder in (paths.CATALOG, paths.HAND_WRITTEN, paths.GENERATED)
        for path in sorted(folder.glob("*.yaml"))
    ]


def scenarios(chosen: Iterable[Path], defaults: Document) -> list[Scenario]:
    return [scenario for path in chosen for scenario in load(path, defaults)]
