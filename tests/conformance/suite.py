"""Which scenarios are compared when none is named, and which of them must have a recording."""

from collections.abc import Callable
from pathlib import Path

from . import defaults, paths
from .release import Release
from .scenario import Document, Scenario, load

# The rest of the catalogue, with the variants of these for other releases, has more than can be recorded.
CORE = (
    "below-min-isr",
    "clean-failover",
    "hw-waits-for-isr",
    "idle-follower-stays",
    "low-watermark",
    "replicate",
    "retry-duplicates",
    "torn-tail",
    "unclean-election",
    "whole-cluster-power-loss",
    "zombie-leader",
)


def files() -> list[Path]:
    return [
        path
        for folder in (paths.CATALOG, paths.HAND_WRITTEN, paths.GENERATED)
        for path in sorted(folder.glob("*.yaml"))
    ]


def recordings() -> list[Path]:
    return sorted(path for path in paths.RECORDINGS.glob("*/*.json") if path.stem != "defaults")


def everything(defaults_of: Callable[[Release], Document] = defaults.nearest) -> list[Scenario]:
    """Each variant of each file as it stands, and on every other setup that it was recorded with."""
    scenarios = [scenario for path in files() for scenario in load(path, defaults_of)]
    by_name = {scenario.name: scenario for scenario in scenarios}
    for recording in recordings():
        name, *words = recording.stem.split("+")
        if words and name in by_name:
            setup = {_key_of(word): int(word) if word.isdigit() else word for word in words}
            scenarios += [it for it in load(by_name[name].path, defaults_of, setup) if it.name == name]
    return scenarios


def is_recorded(scenario: Scenario) -> bool:
    """On any release, so that a change of release makes a recording stale and not optional."""
    return any((folder / f"{scenario.title}.json").exists() for folder in paths.RECORDINGS.iterdir())


def is_mandatory(scenario: Scenario) -> bool:
    is_core = scenario.path.stem in CORE and not (scenario.variant and "kafka" in scenario.document)
    return scenario.path.parent != paths.CATALOG or is_core or is_recorded(scenario)


def _key_of(word: str) -> str:
    return "controllers" if word.isdigit() else "coordinator" if word.isalpha() else "kafka"
