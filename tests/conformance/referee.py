"""Gets Kafka's answer, live or recorded, and holds ksim to it."""

import functools
from dataclasses import dataclass, field
from enum import Enum

from . import comparison, defaults, suite
from .observation import Observation, Recording, write_json
from .real.installation import SOURCES, Installation
from .real.limits import require_comparable, upgrades_of
from .real.sandbox import run_on_kafka
from .release import Release
from .scenario import Document, HarnessError, NotComparableError, Scenario, load
from .simulated import Ksim


class Outcome(Enum):
    AGREES = "agrees"
    DIFFERS = "DIFFERS"
    NOT_COMPARABLE = "not comparable"
    NOT_COMPARED = "not compared"
    BROKEN = "BROKEN"


@dataclass
class Verdict:
    title: str
    outcome: Outcome
    remark: str = ""
    details: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n    ".join(
            [f"{self.outcome.value:<15}{self.title:<56}{self.remark}".rstrip(), *self.details]
        )


class Referee:
    def __init__(self, ksim: Ksim, live: bool, record: bool) -> None:
        self._ksim = ksim
        self._live = live
        self._record = record

    def defaults_of(self, release: Release) -> Document:
        is_new = self._live and not defaults.path_of(release).exists()
        return _live_defaults(release) if is_new else defaults.nearest(release)

    def judge_defaults(self, release: Release) -> Verdict:
        title = f"defaults of {release}"
        try:
            modelled = self._ksim.settings(release)
            kafka = _live_defaults(release) if self._live else defaults.recorded(release)
        except HarnessError as error:
            return Verdict(title, Outcome.BROKEN, details=str(error).splitlines())
        found = defaults.differences(kafka, modelled)
        return Verdict(
            title, Outcome.DIFFERS if found else Outcome.AGREES, f"{len(modelled)} settings", found
        )

    def judge(self, scenario: Scenario) -> Verdict:
        try:
            require_comparable(scenario)
            if not (self._live or suite.is_mandatory(scenario)):
                return Verdict(scenario.title, Outcome.NOT_COMPARED, "it has no recording")
            kafka = self._run(scenario) if self._live else recorded_observation(scenario)
            settings = self.defaults_of(scenario.release)["broker"] | scenario.section("cluster").get(
                "config", {}
            )
            if found := comparison.judge(kafka, functools.partial(self._ksim.observe, scenario), settings):
                return Verdict(scenario.title, Outcome.DIFFERS, details=found)
        except NotComparableError as reason:
            if not self._live and suite.is_mandatory(scenario):
                return Verdict(scenario.title, Outcome.BROKEN, f"it must be compared, but {reason}")
            return Verdict(scenario.title, Outcome.NOT_COMPARABLE, str(reason))
        except HarnessError as error:
            return Verdict(scenario.title, Outcome.BROKEN, details=str(error).splitlines())
        return Verdict(scenario.title, Outcome.AGREES, f"Kafka {scenario.release}, {scenario.coordinator}")

    def _run(self, scenario: Scenario) -> Observation:
        release = scenario.release
        for upgrade in upgrades_of(scenario):
            install(upgrade)
        observation = run_on_kafka(scenario, install(release))
        if self._record:
            recording = Recording(str(release), _command(scenario), scenario.fingerprint, observation)
            recording.write(Recording.path(scenario))
            write_json(
                defaults.path_of(release), {"kafka": str(release), "defaults": _live_defaults(release)}
            )
        return observation


def recorded_observation(scenario: Scenario) -> Observation:
    path = Recording.path(scenario)
    if not path.exists():
        raise HarnessError(
            f"{scenario.title} has no recording on {scenario.release}; run {_command(scenario)}"
        )
    recording = Recording.read(path)
    if recording.fingerprint != scenario.fingerprint:
        raise HarnessError(
            f"{scenario.title} has other steps or settings than its recording; run {_command(scenario)}"
        )
    return recording.observation


def _command(scenario: Scenario) -> str:
    setup = [f"--{key} {value}" for key, value in scenario.setup.items()]
    variant = [f"--variant {scenario.variant}"] if scenario.variant else []
    return " ".join(["./dev conformance --record", *setup, *variant, scenario.path.stem])


@functools.cache
def _live_defaults(release: Release) -> Document:
    return install(release).defaults()


def install(release: Release) -> Installation:
    kafka = Installation(release)
    coordinators = ["kraft", "zookeeper"] if release.has_zookeeper else ["kraft"]

    def exercise() -> None:
        for coordinator in coordinators:
            setup = {"kafka": str(release), "coordinator": coordinator}
            run_on_kafka(load(SOURCES / "warm-up.yaml", defaults.nearest, setup)[0], kafka)

    kafka.install(exercise)
    return kafka
