"""Gets Kafka's answer, live or recorded, and holds ksim to it."""

import functools
from dataclasses import dataclass, field
from enum import Enum

from . import comparison, defaults
from .observation import Observation, Recording, write_json
from .real.installation import SOURCES, Installation
from .real.limits import require_comparable
from .real.sandbox import run_on_kafka
from .scenario import Document, HarnessError, NotComparableError, Scenario, load
from .simulated import Ksim


class Outcome(Enum):
    AGREES = "agrees"
    DIFFERS = "DIFFERS"
    NOT_COMPARABLE = "not comparable"
    BROKEN = "BROKEN"


@dataclass
class Verdict:
    title: str
    outcome: Outcome
    remark: str = ""
    details: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n    ".join(
            [f"{self.outcome.value:<15}{self.title:<40}{self.remark}".rstrip(), *self.details]
        )


class Referee:
    def __init__(self, ksim: Ksim, release: str, live: bool, record: bool) -> None:
        self._ksim = ksim
        self._release = release
        self._record = record
        self._kafka = install(release) if live else None
        self.defaults = self._kafka.defaults() if self._kafka else defaults.recorded(release)
        if record:
            recording = {"kafka": release, "command": self._command(), "defaults": self.defaults}
            write_json(defaults.path_of(release), recording)

    def judge_defaults(self) -> Verdict:
        modelled = self._ksim.settings()
        found = defaults.differences(self.defaults, modelled)
        return Verdict(
            "defaults", Outcome.DIFFERS if found else Outcome.AGREES, f"{len(modelled)} settings", found
        )

    def judge(self, scenario: Scenario) -> Verdict:
        try:
            require_comparable(scenario, self._release)
            kafka = self._ask_kafka(scenario)
            settings: Document = self.defaults["broker"] | scenario.section("cluster").get("config", {})
            if found := comparison.judge(kafka, functools.partial(self._ksim.observe, scenario), settings):
                return Verdict(scenario.title, Outcome.DIFFERS, details=found)
            wall_s = self._ksim.wall_s(scenario)
        except NotComparableError as reason:
            return Verdict(scenario.title, Outcome.NOT_COMPARABLE, str(reason))
        except HarnessError as error:
            return Verdict(scenario.title, Outcome.BROKEN, details=str(error).splitlines())
        speed = f"Kafka {kafka.wall_s:5.0f} s, ksim {wall_s * 1000:5.0f} ms, {kafka.wall_s / wall_s:6.0f}x"
        return Verdict(scenario.title, Outcome.AGREES, speed)

    def _ask_kafka(self, scenario: Scenario) -> Observation:
        path, command = Recording.path(scenario, self._release), self._command(scenario.path.stem)
        if self._kafka:
            observation = run_on_kafka(scenario, self._kafka)
            if self._record:
                Recording(self._release, command, scenario.fingerprint, observation).write(path)
            return observation
        if not path.exists():
            raise HarnessError(f"it has no recording; run {command}")
        recording = Recording.read(path)
        if recording.fingerprint != scenario.fingerprint:
            raise HarnessError(f"its steps or settings have changed since it was recorded; run {command}")
        return recording.observation

    def _command(self, *scenario: str) -> str:
        return " ".join(["./dev conformance --record --kafka", self._release, *scenario])


def install(release: str) -> Installation:
    kafka = Installation(release)
    kafka.install(lambda: run_on_kafka(load(SOURCES / "warm-up.yaml", {})[0], kafka))
    return kafka
