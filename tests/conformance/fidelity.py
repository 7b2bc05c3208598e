"""The generated table in docs/fidelity.md."""

import re
from collections import defaultdict

from . import paths, suite
from .observation import Observation, Recording, write_text
from .release import LAST_PATCHES, Release
from .scenario import Scenario
from .transitions import has_race, sequences

TABLE = re.compile(r"(?<=<!-- begin generated table -->\n).*(?=<!-- end generated table -->)", re.DOTALL)
HEADER = """\
| Kafka | Coordinator | Runs | Transitions | Acked | Lost | Scenarios (\\* has a race) |
|---|---|--:|--:|--:|--:|---|
"""
COORDINATORS = {"kraft": "KRaft", "zookeeper": "ZooKeeper"}

Run = tuple[Scenario, Observation]


def current_page() -> str:
    groups: dict[tuple[Release, str], list[Run]] = defaultdict(list)
    for scenario in filter(suite.is_recorded, suite.everything()):
        path = Recording.path(scenario)
        if path.exists() and (recording := Recording.read(path)).fingerprint == scenario.fingerprint:
            coordinator = f"{COORDINATORS[scenario.coordinator]} × {len(scenario.controllers)}"
            groups[scenario.release, coordinator].append((scenario, recording.observation))
    newest_first = sorted(sorted(groups), key=lambda group: group[0], reverse=True)
    rows = [_row(*group, groups[group]) for group in newest_first]
    unseen = [
        line for line in reversed(LAST_PATCHES) if not any(str(it).startswith(f"{line}.") for it, _ in groups)
    ]
    rows.append(f"| Source only | | | | | | Kafka {', '.join(unseen)}, and 0.10.1 back to 0.8.2 |\n")
    return TABLE.sub(lambda _: HEADER + "".join(rows), paths.FIDELITY_PAGE.read_text())


def update_page() -> None:
    write_text(paths.FIDELITY_PAGE, current_page())


def _row(release: Release, coordinator: str, runs: list[Run]) -> str:
    names = sorted(
        scenario.name + ("\\*" if has_race(seen.timeline) else "")
        for scenario, seen in runs
        if scenario.path.parent != paths.GENERATED
    )
    if races := [has_race(seen.timeline) for it, seen in runs if it.path.parent == paths.GENERATED]:
        names.append(f"{len(races)} random schedules ({sum(races)}\\*)")
    cells = [
        release,
        coordinator,
        len(runs),
        sum(len(changes) for _, seen in runs for changes in sequences(seen.timeline).values()),
        sum(seen.ledger["acked"] for _, seen in runs),
        sum(seen.ledger["lost"] for _, seen in runs),
        ", ".join(names),
    ]
    return f"| {' | '.join(map(str, cells))} |\n"
