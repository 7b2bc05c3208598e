"""When a transition is on time.

Each transition is timed from what set it off, so that neither a JVM's start-up nor an earlier delay
counts against it. The two delays may differ by the spread of the Kafka timers in between, plus 2 s.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from .real.zookeeper import TICK_MS
from .scenario import Document, broker_host
from .transitions import PASSIVE_VERBS, Transition

SLACK_MS = 2000
SILENCING_VERBS = (
    "kill",
    "power-loss",
    "wipe",
    "destroy",
    "pause",
    "cut",
    "isolate",
    "hold",
    "drop",
    "repeat",
)
MENDING_VERBS = ("resume", "heal", "release", "settle", "repeat")
ADMIN_VERBS = ("elect", "create-topic", "reassign", "add-partitions", "alter-config")
ACTIVATED = {"controller": "activated"}
BOOTED = {"controller": "booted"}
EARLY_STAMP_MS = 25  # a metadata batch is stamped when it is opened, and stays open this long
SESSION_CHECKS = 8  # the controller looks for expired sessions this many times in a session timeout
ZOOKEEPER_RECONNECT_MS = 2000  # a client pauses up to 1 s before each attempt, and 1 s after each round
FIRST_BALANCE_CHECK_MS = 5000  # after a broker becomes controller
REAPERS_MS = 3000  # a stopping broker waits for three quota threads in turn, each of which polls for 1 s


@dataclass(frozen=True)
class Mark:
    """A moment that both runs have: the nth entry with these fields, and then a delay."""

    fields: Document
    nth: int
    delay_ms: int = 0

    def time_in(self, timeline: list[Document]) -> int | None:
        times = _times(timeline, self.fields)
        return times[self.nth] + self.delay_ms if self.nth < len(times) else None


@dataclass(frozen=True)
class Timer:
    """A transition follows the latest of `marks`, at some point in a window of `spread_ms`."""

    name: str
    marks: list[Mark]
    spread_ms: int

    def delay_ms(self, change: Transition, timeline: list[Document]) -> int:
        times = [time for mark in self.marks if (time := mark.time_in(timeline)) is not None]
        return change.at_ms - max(times, default=0)


class Timers(ABC):
    """Reads from Kafka's own timeline which timer was behind a transition."""

    _first_balance_check_ms = 0

    def __init__(self, timeline: list[Document], settings: Document) -> None:
        self._timeline = timeline
        self._settings = settings

    def behind(self, change: Transition) -> Timer | None:
        """None for a partition's change that is timed as the broker's change that caused it."""
        if "broker" in change.state:
            return self._behind_broker(change)
        if "controller" in change.state:
            return self._behind_activation(change)
        return None if change.cause else self._behind_partition(change)

    @abstractmethod
    def _behind_broker(self, change: Transition) -> Timer: ...

    @abstractmethod
    def _behind_activation(self, change: Transition) -> Timer | None: ...

    @abstractmethod
    def _behind_election(self, change: Transition, marks: list[Mark]) -> Timer: ...

    def _behind_partition(self, change: Transition) -> Timer:
        fetch_ms = self._setting("replica.fetch.wait.max.ms")
        if not change.elects and set(change.state["isr"]) < set(change.before["isr"]):
            verbs = {entry["step"] for entry in self._timeline if "step" in entry} - set(PASSIVE_VERBS)
            return Timer(
                "ISR shrink",
                self._steps(change, tuple(verbs)),
                self._setting("replica.lag.time.max.ms") // 2 + fetch_ms,
            )
        if change.elects and (periodic := self._periodic_election(change)):
            return periodic
        marks = self._steps(change, ADMIN_VERBS) + self._mended(change)
        # A newcomer can also end a reassignment, which raises the epoch.
        newcomers = set(change.state["isr"]) - set(change.before.get("isr", []))
        for broker in newcomers | {change.state["leader"]}:
            for kind in ("unfenced", "joined"):
                marks += self._last(change, {"broker": broker, "change": kind})
        if change.joiners:
            marks += self._last(
                change, {key: change.state[key] for key in ("partition", "leader_epoch")}, first=True
            )
            return Timer("ISR expansion", marks, self._setting("replica.fetch.backoff.ms") + fetch_ms)
        return self._behind_election(change, marks)

    def _periodic_election(self, change: Transition) -> Timer | None:
        """The checks count from the controller's start or, with KRaft before 4.0, from an election."""
        interval_ms = self._setting("leader.imbalance.check.interval.seconds") * 1000
        starts = self._last(change, ACTIVATED, self._first_balance_check_ms) + [
            Mark({key: entry[key] for key in ("partition", "leader_epoch")}, 0)
            for entry in self._timeline
            if entry.get("leader_epoch")
        ]
        for start in starts:
            periodic = Timer("periodic election", [start], 0)
            rounds, past_ms = divmod(periodic.delay_ms(change, self._timeline) + EARLY_STAMP_MS, interval_ms)
            if rounds > 0 and past_ms < SLACK_MS:
                return periodic
        return None

    def _setting(self, name: str) -> int:
        return int(self._settings[name])

    def _mended(self, change: Transition) -> list[Mark]:
        return self._steps(change, MENDING_VERBS) + self._last(change, ACTIVATED)

    def _own(self, change: Transition, kind: str, delay_ms: int = 0) -> list[Mark]:
        return self._last(change, {"broker": change.state["broker"], "change": kind}, delay_ms)

    def _is_stopping(self, at_ms: int) -> bool:
        verbs = [
            it["step"] for it in self._timeline if "step" in it and it["at_ms"] <= at_ms + EARLY_STAMP_MS
        ]
        return verbs[-1:] == ["stop"]

    def _steps(self, change: Transition, verbs: tuple[str, ...]) -> list[Mark]:
        return [mark for verb in verbs for mark in self._last(change, {"step": verb})]

    def _last(
        self, change: Transition, fields: Document, delay_ms: int = 0, first: bool = False
    ) -> list[Mark]:
        earlier = sum(time <= change.at_ms + EARLY_STAMP_MS for time in _times(self._timeline, fields))
        return [Mark(fields, 0 if first else earlier - 1, delay_ms)] if earlier else []


class KraftTimers(Timers):
    def _behind_broker(self, change: Transition) -> Timer:
        heartbeat = self._setting("broker.heartbeat.interval.ms")
        session = self._setting("broker.session.timeout.ms")
        mended = self._mended(change)
        match change.state["change"], change.before.get("change"):
            case "shutting-down", _:
                return Timer("controlled shutdown", self._steps(change, ("stop", "repeat")) + mended, 0)
            case "fenced", "shutting-down":
                return Timer("leave to exit", self._own(change, "shutting-down"), heartbeat)
            case "fenced", _ if self._is_stopping(change.at_ms):  # it led nothing, so it may go at once
                return Timer("controlled shutdown", self._steps(change, ("stop",)) + mended, 0)
            case "fenced", _:
                marks = self._steps(change, SILENCING_VERBS) + self._last(change, ACTIVATED)
                return Timer("session expiry", marks, heartbeat + session // SESSION_CHECKS)
            case "registered", _:
                # The old session must end first, and a controlled shutdown does not end it.
                fencings = self._own(change, "fenced")
                stopped = any(self._is_stopping(it.time_in(self._timeline) or 0) for it in fencings)
                fenced = self._own(change, "fenced", session if stopped else 0)
                return Timer("registration", self._own(change, "booted") + fenced + mended, heartbeat)
            case _:
                return Timer("unfencing", self._own(change, "registered") + mended, heartbeat)

    def _behind_activation(self, change: Transition) -> Timer | None:
        if len({entry["host"] for entry in _entries(self._timeline, BOOTED)}) < 2:
            return None  # a sole voter elects itself as it starts
        marks = self._steps(change, (*SILENCING_VERBS, *MENDING_VERBS, "stop")) + self._last(change, BOOTED)
        # One split vote: it lasts up to two election timeouts, and a back-off follows.
        election_ms = self._setting("controller.quorum.election.timeout.ms")
        return Timer(
            "quorum election",
            marks,
            2 * election_ms + self._setting("controller.quorum.election.backoff.max.ms"),
        )

    def _behind_election(self, change: Transition, marks: list[Mark]) -> Timer:
        return Timer("election", marks, 0)


class ZooKeeperTimers(Timers):
    _first_balance_check_ms = FIRST_BALANCE_CHECK_MS

    def _behind_broker(self, change: Transition) -> Timer:
        if change.state["change"] == "joined":
            marks = self._own(change, "booted") + self._own(change, "left")
            marks += self._steps(change, MENDING_VERBS) + self._last(change, BOOTED)
            return Timer("registration", marks, ZOOKEEPER_RECONNECT_MS)
        if self._is_stopping(change.at_ms):
            return Timer("shutdown", self._steps(change, ("stop",)), REAPERS_MS)
        return self._session_expiry(change)

    def _session_expiry(self, change: Transition) -> Timer:
        """A client pings after a third of its timeout, and a server looks once a tick."""
        marks = (
            self._steps(change, SILENCING_VERBS) + self._last(change, BOOTED) + self._own(change, "joined")
        )
        return Timer("session expiry", marks, self._setting("zookeeper.session.timeout.ms") // 3 + TICK_MS)

    def _behind_activation(self, change: Transition) -> Timer | None:
        own = [
            it["change"]
            for it in self._timeline
            if it["at_ms"] <= change.at_ms
            and "broker" in it
            and broker_host(it["broker"]) == change.state["host"]
        ]
        if own[-1:] != ["joined"]:
            return None  # before 1.0 a starting broker runs for controller first; its registration is timed
        return self._behind_election(change, self._steps(change, MENDING_VERBS))

    def _behind_election(self, change: Transition, marks: list[Mark]) -> Timer:
        """The controller's answer to a broker's coming, going or asking to go."""
        for broker in {entry["broker"] for entry in self._timeline if "broker" in entry}:
            for kind in ("joined", "left"):
                marks = marks + self._last(change, {"broker": broker, "change": kind})
        return Timer("election", marks + self._steps(change, ("stop",)), 0)


def timers_of(timeline: list[Document], settings: Document) -> Timers:
    zookeeper = any(entry.get("change") == "joined" for entry in timeline)
    return (ZooKeeperTimers if zookeeper else KraftTimers)(timeline, settings)


def _entries(timeline: list[Document], fields: Document) -> list[Document]:
    return [entry for entry in timeline if fields.items() <= entry.items()]


def _times(timeline: list[Document], fields: Document) -> list[int]:
    if fields.get("change") != "fenced":
        return [entry["at_ms"] for entry in _entries(timeline, fields)]
    # When the session of a broker that shut down expires, Kafka fences it a second time.
    own = [it for it in _entries(timeline, {"broker": fields["broker"]}) if it["change"] != "booted"]
    pairs = zip(own, own[1:], strict=False)
    return [entry["at_ms"] for before, entry in pairs if entry["change"] == "fenced" != before["change"]]
