"""The differences between what Kafka did and what ksim does."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from .observation import Observation
from .scenario import Document
from .timing import SLACK_MS, timers_of
from .transitions import Transition, has_race, sequences, succession

SEEDS_THAT_MUST_AGREE = 5
SEEDS = range(1, 1001)
SEEDS_PER_SUCCESSION = 100


def judge(kafka: Observation, simulate: Callable[[int], Observation], settings: Document) -> list[str]:
    """ksim must agree on its first few seeds that elect Kafka's controllers.

    Where Kafka has a race, Kafka's run must be one of ksim's in full.
    """
    controllers, race = succession(kafka.timeline), has_race(kafka.timeline)
    agreed = 0
    attempts: list[tuple[int, int, list[str]]] = []
    for seed in SEEDS:
        ksim = simulate(seed)
        if succession(ksim.timeline) != controllers:
            if seed >= SEEDS_PER_SUCCESSION * (agreed + len(attempts) + 1):
                return [
                    f"Kafka's controllers were {controllers}, which ksim's seldom or never are",
                    f"with seed {seed}: {succession(ksim.timeline)}",
                ]
            continue
        found = differences(kafka, ksim, settings)
        agreed += not found
        if agreed == (1 if race else SEEDS_THAT_MUST_AGREE):
            return []
        if found and not race:
            return [f"with seed {seed}:", *found]
        if found:
            attempts.append((len(found), seed, found))
    _, seed, found = min(attempts)
    return [
        f"there is a race, and none of {len(SEEDS)} seeds repeats Kafka's run; {seed} is nearest:",
        *found,
    ]


def differences(kafka: Observation, ksim: Observation, settings: Document) -> list[str]:
    """`settings` are the brokers', with their defaults."""
    found = [
        *_unequal("ledger", kafka.ledger, ksim.ledger),
        *_unequal("consumer", kafka.consumers, ksim.consumers),
        *_unequal("replica", kafka.replicas, ksim.replicas),
    ]
    if bool(kafka.failures) != bool(ksim.failures):
        side = "Kafka" if kafka.failures else "ksim"
        found.append(f"the scenario fails only on {side}: {kafka.failures or ksim.failures}")
    theirs, ours = sequences(kafka.timeline), sequences(ksim.timeline)
    out_of_order = [
        line
        for subject in sorted(theirs.keys() | ours.keys())
        for line in _first_mismatch(subject, theirs.get(subject, []), ours.get(subject, []))
    ]
    if out_of_order:
        return found + out_of_order
    timers = timers_of(kafka.timeline, settings)
    for subject in theirs:
        for real, simulated in zip(_parts(theirs[subject]), _parts(ours[subject]), strict=True):
            if timer := timers.behind(real):
                delays = timer.delay_ms(real, kafka.timeline), timer.delay_ms(simulated, ksim.timeline)
                if abs(delays[0] - delays[1]) > timer.spread_ms + SLACK_MS:
                    found.append(
                        f"{subject}, {_describe(real)}: {timer.name} took Kafka {delays[0]} ms"
                        f" and ksim {delays[1]} ms; they may differ by {timer.spread_ms + SLACK_MS}"
                    )
    return found


def _parts(changes: list[Transition]) -> list[Transition]:
    return [part for change in changes for part in change.parts]


def _unequal(place: str, kafka: Any, ksim: Any) -> Iterator[str]:
    if isinstance(kafka, dict) and isinstance(ksim, dict):
        for key in kafka | ksim:
            yield from _unequal(f"{place} {key}", kafka.get(key), ksim.get(key))
    elif kafka != ksim:
        yield f"{place}: Kafka {kafka}, ksim {ksim}"


def _first_mismatch(subject: str, kafka: list[Transition], ksim: list[Transition]) -> Iterator[str]:
    for number, (real, simulated) in enumerate(itertools.zip_longest(kafka, ksim), 1):
        if not (
            real and simulated and str(real) == str(simulated) and len(real.parts) == len(simulated.parts)
        ):
            yield f"{subject}, change {number}: Kafka {_describe(real)}; ksim {_describe(simulated)}"
            return


def _describe(change: Transition | None) -> str:
    return f"{change} at {change.at_ms / 1000:.1f} s" if change else "no change"
