"""When a transition is on time.

Each transition is timed from what set it off, so that neither a JVM's start-up nor an earlier delay
counts against it. The two delays may differ by the spread of the Kafka timers in between, plus 2 s.
"""

from dataclasses import dataclass

from .scenario import Document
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
EARLY_STAMP_MS = 25  # a metadata batch is stamped when it is opened, and stays open this long
SESSION_CHECKS = 8  # the controller looks for expired sessions this many times in a session timeout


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


class Timers:
    """Reads from Kafka's own timeline which timer was behind a transition."""

    def __init__(self, timeline: list[Document], settings: Document) -> None:
        self._timeline = timeline
        self._heartbeat = int(settings["broker.heartbeat.interval.ms"])
        self._session = int(settings["broker.session.timeout.ms"])
        self._lag = int(settings["replica.lag.time.max.ms"])
        self._fetch = int(settings["replica.fetch.wait.max.ms"])
        self._backoff = int(settings["replica.fetch.backoff.ms"])
        self._rebalance = int(settings["leader.imbalance.check.interval.seconds"]) * 1000

    def behind(self, change: Transition) -> Timer | None:
        """None for a partition's change that is timed as the broker's change that caused it."""
        if "broker" in change.state:
            return self._behind_broker(change)
        return None if change.cause else self._behind_partition(change)

    def _behind_broker(self, change: Transition) -> Timer:
        def own(kind: str, delay_ms: int = 0) -> list[Mark]:
            return self._last(change, {"broker": change.state["broker"], "change": kind}, delay_ms)

        activation = self._last(change, {"controller": "activated"})
        mended = self._steps(change, MENDING_VERBS) + activation
        match change.state["change"], change.before.get("change"):
            case "shutting-down", _:
                return Timer("controlled shutdown", self._steps(change, ("stop", "repeat")) + mended, 0)
            case "fenced", "shutting-down":
                return Timer("leave to exit", own("shutting-down"), self._heartbeat)
            case "fenced", _ if self._is_stopping(change.at_ms):  # it led nothing, so it may go at once
                return Timer("controlled shutdown", self._steps(change, ("stop",)) + mended, 0)
            case "fenced", _:
                marks = self._steps(change, SILENCING_VERBS) + activation
                return Timer("session expiry", marks, self._heartbeat + self._session // SESSION_CHECKS)
            case "registered", _:
                # The old session must end first, and a controlled shutdown does not end it.
                stopped = any(self._is_stopping(it.time_in(self._timeline) or 0) for it in own("fenced"))
                fenced = own("fenced", self._session if stopped else 0)
                return Timer("registration", own("booted") + fenced + mended, self._heartbeat)
            case _:
                return Timer("unfencing", own("registered") + mended, self._heartbeat)

    def _behind_partition(self, change: Transition) -> Timer:
        verbs = {entry["step"] for entry in self._timeline if "step" in entry} - set(PASSIVE_VERBS)
        if not change.elects and set(change.state["isr"]) < set(change.before["isr"]):
            return Timer("ISR shrink", self._steps(change, tuple(verbs)), self._lag // 2 + self._fetch)
        activation = self._last(change, {"controller": "activated"})
        periodic = Timer("periodic election", activation, 0)
        rounds, past_ms = divmod(periodic.delay_ms(change, self._timeline), self._rebalance)
        if change.elects and rounds and past_ms < SLACK_MS:
            return periodic
        marks = self._steps(change, (*MENDING_VERBS, "elect", "create-topic")) + activation
        for broker in change.joiners | {change.state["leader"]}:
            marks += self._last(change, {"broker": broker, "change": "unfenced"})
        if change.joiners:
            marks += self._last(
                change, {key: change.state[key] for key in ("partition", "leader_epoch")}, first=True
            )
            return Timer("ISR expansion", marks, self._backoff + self._fetch)
        return Timer("election", marks, 0)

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


def _entries(timeline: list[Document], fields: Document) -> list[Document]:
    return [entry for entry in timeline if fields.items() <= entry.items()]


def _times(timeline: list[Document], fields: Document) -> list[int]:
    if fields.get("change") != "fenced":
        return [entry["at_ms"] for entry in _entries(timeline, fields)]
    # When the session of a broker that shut down expires, Kafka fences it a second time.
    own = [it for it in _entries(timeline, {"broker": fields["broker"]}) if it["change"] != "booted"]
    pairs = zip(own, own[1:], strict=False)
    return [entry["at_ms"] for before, entry in pairs if entry["change"] == "fenced" != before["change"]]
