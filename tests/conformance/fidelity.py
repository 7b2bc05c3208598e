"""The generated table in docs/fidelity.md."""

import re

from . import defaults, paths, suite
from .observation import Recording, write_text
from .real.limits import all_steps
from .scenario import Scenario
from .transitions import PASSIVE_VERBS, has_race, sequences

TABLE = re.compile(r"(?<=<!-- begin generated table -->\n).*(?=<!-- end generated table -->)", re.DOTALL)
HEADER = """\
| Scenario | Kafka | Faults | Transitions | Acked | Lost | Seeds that must agree | Kafka's wall time |
|---|---|---|--:|--:|--:|---|--:|
"""


def current_page() -> str:
    rows = [
        _row(scenario, Recording.read(path))
        for release in sorted(folder.name for folder in paths.RECORDINGS.iterdir())
        for scenario in suite.scenarios(suite.files(), defaults.recorded(release))
        if (path := Recording.path(scenario, release)).exists()
    ]
    return TABLE.sub(lambda _: HEADER + "".join(rows), paths.FIDELITY_PAGE.read_text())


def update_page() -> None:
    write_text(paths.FIDELITY_PAGE, current_page())


def _row(scenario: Scenario, recording: Recording) -> str:
    seen = recording.observation
    faults = {step.verb for step in all_steps(scenario.steps)} - {
        *PASSIVE_VERBS,
        "produce",
        "start",
        "resume",
        "heal",
        "release",
    }
    cells = [
        f"`{scenario.title}`",
        recording.kafka,
        ", ".join(sorted(faults)) or "none",
        sum(map(len, sequences(seen.timeline).values())),
        seen.ledger["acked"],
        seen.ledger["lost"],
        "one (a race)" if has_race(seen.timeline) else "all",
        f"{seen.wall_s:.0f} s",
    ]
    return f"| {' | '.join(map(str, cells))} |\n"
