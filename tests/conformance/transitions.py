"""Turns a timeline into each broker's and each partition's sequence of changes."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .scenario import Document

PASSIVE_VERBS = ("wait", "at", "until", "check", "always", "never")
REQUEST_TIMEOUT_MS = 30_000


@dataclass(frozen=True)
class Transition:
    at_ms: int
    state: Document
    before: Document
    cause: str = ""  # the broker's change that a partition's change is part of
    merged: tuple["Transition", ...] = ()

    @property
    def parts(self) -> tuple["Transition", ...]:
        """What is timed: itself, or the racing joins that it stands for, by broker."""
        return tuple(sorted(self.merged, key=lambda join: min(join.joiners))) or (self,)

    @property
    def elects(self) -> bool:
        return bool(self.state["leader_epoch"] != self.before.get("leader_epoch"))

    @property
    def joiners(self) -> set[int]:
        """The followers that the leader added to the ISR."""
        return set() if self.elects else set(self.state["isr"]) - set(self.before["isr"])

    def __str__(self) -> str:
        if "change" in self.state:
            return str(self.state["change"])
        if "controller" in self.state:
            return str(self.state["controller"])
        text = "leader {leader}, epoch {leader_epoch}, ISR {isr}, ELR {elr}".format(**self.state)
        replicas = f", replicas {self.state['ar']}" if "ar" in self.state else ""
        return text + replicas + (f" ({self.cause})" if self.cause else "")


def succession(timeline: list[Document]) -> list[str]:
    """The controller at time 0, and each one after it. Who wins an election is a matter of chance."""
    elected = [entry for entry in timeline if entry.get("controller") == "activated"]
    first = max(0, sum(entry["at_ms"] < 0 for entry in elected) - 1)
    return [entry.get("host", "controller-1") for entry in elected[first:]]


def sequences(timeline: list[Document]) -> dict[str, list[Transition]]:
    """Subject -> its changes from time 0."""
    changes: dict[str, list[Transition]] = defaultdict(list)
    entries = list(_state_changes(timeline))
    for position, (subject, change) in enumerate(entries):
        if change.at_ms >= 0:
            cause = _cause(entries, position) if "partition" in change.state and not change.joiners else ""
            changes[subject].append(replace(change, cause=cause))
    return {subject: _merge_racing_joins(sequence, timeline) for subject, sequence in changes.items()}


def _state_changes(timeline: list[Document]) -> Iterator[tuple[str, Transition]]:
    """Leaves out the metadata records that change nothing that is compared."""
    latest: dict[str, Document] = {}
    for entry in timeline:
        if entry.get("controller") == "activated":
            yield "controller", Transition(entry["at_ms"], entry, {})
        elif "partition" in entry or entry.get("change", "booted") != "booted":
            subject = entry.get("partition") or f"broker {entry['broker']}"
            state = {key: value for key, value in entry.items() if key != "at_ms"}
            if state != latest.get(subject) or state.get("change") == "registered":
                yield subject, Transition(entry["at_ms"], state, latest.get(subject, {}))
            latest[subject] = state


def _cause(entries: list[tuple[str, Transition]], position: int) -> str:
    """The controller writes a fencing or a registration after its effects, and the others before theirs."""
    at_ms = entries[position][1].at_ms
    for neighbours, kinds in (
        (entries[position:], ("fenced", "registered")),
        (entries[position::-1], ("unfenced", "shutting-down")),
    ):
        for subject, change in itertools.takewhile(lambda it: it[1].at_ms == at_ms, neighbours):
            if change.state.get("change") in kinds:
                return f"{subject} {change}"
            if "broker" in change.state:
                break
    return ""


def _merge_racing_joins(sequence: list[Transition], timeline: list[Document]) -> list[Transition]:
    """Followers that one step lets back all fetch at once, and either may be first."""
    acts = [entry["at_ms"] for entry in timeline if entry.get("step", "wait") not in PASSIVE_VERBS]
    merged: list[Transition] = []
    for change in sequence:
        joins_again = merged and "partition" in change.state and merged[-1].joiners and change.joiners
        if joins_again and not any(merged[-1].at_ms < at_ms < change.at_ms for at_ms in acts):
            merged[-1] = replace(change, before=merged[-1].before, merged=(*merged[-1].parts, change))
        else:
            merged.append(change)
    return merged


def has_race(timeline: list[Document]) -> bool:
    return _brokers_race(timeline) or _directory_assignment_races(timeline) or _timeouts_race(timeline)


def _timeouts_race(timeline: list[Document]) -> bool:
    """A leader that is cut off from its followers times a write out just when the producer does."""
    steps = [entry for entry in timeline if "step" in entry]
    after_cut = itertools.dropwhile(lambda entry: entry["step"] != "cut", steps)
    return any(
        step["step"] == "produce" and following["at_ms"] - step["at_ms"] >= REQUEST_TIMEOUT_MS
        for step, following in itertools.pairwise(after_cut)
    )


def _directory_assignment_races(timeline: list[Document]) -> bool:
    """A wiped broker can be elected at its unfencing only if it has announced its new directory by then."""
    latest: dict[str, Document] = {}
    for entry in timeline:
        if "partition" in entry:
            state = entry | {"at_ms": 0}
            if entry["leader"] is None and state == latest.get(entry["partition"]):
                return any(it.get("step") == "wipe" for it in timeline)
            latest[entry["partition"]] = state
    return False


def _brokers_race(timeline: list[Document]) -> bool:
    """Whether one step fences or unfences several brokers. Their heartbeats' phases then decide the order."""
    seen: dict[str, int] = {}
    changes: list[Document] = [
        {"at_ms": it.at_ms} | it.state
        for sequence in sequences(timeline).values()
        for it in sequence
        if "broker" in it.state
    ]
    steps = [entry for entry in timeline if entry.get("step", "wait") not in PASSIVE_VERBS]
    for entry in sorted(steps + changes, key=lambda entry: entry["at_ms"]):
        if "step" in entry:
            seen.clear()
        elif seen.setdefault(entry["change"], entry["broker"]) != entry["broker"]:
            return True
    return False
