"""How many times faster ksim is than real Kafka was when it was recorded."""

import statistics
from collections.abc import Iterator

from .referee import recorded_observation
from .scenario import Scenario
from .simulated import Ksim

RUNS = 5


def report(ksim: Ksim, scenarios: list[Scenario]) -> Iterator[str]:
    """Kafka's time includes starting the cluster. ksim's is its whole process, the median of a few runs."""
    ratios = []
    for scenario in scenarios:
        kafka_s = recorded_observation(scenario).wall_s
        ksim_s = statistics.median(ksim.wall_s(scenario) for _ in range(RUNS))
        ratios.append(kafka_s / ksim_s)
        yield f"{scenario.title:<56}Kafka {kafka_s:4.0f} s, ksim {ksim_s * 1000:6.1f} ms, {ratios[-1]:6.0f}x"
    yield (
        f"{len(ratios)} scenarios: minimum {min(ratios):.0f}x,"
        f" median {statistics.median(ratios):.0f}x, maximum {max(ratios):.0f}x"
    )
