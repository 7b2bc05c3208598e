"""Seeded fault schedules whose outcome does not depend on timing.

One thing happens at a time, and the cluster and its clients get time to absorb it. The rest of the
recipe closes the races that would remain:
- One broker holds no replicas and is never harmed, so clients always have a source of true metadata.
- Producers do not retry, refresh their metadata every second and give up after four.
- While two brokers are cut apart, one record makes the stale follower lag, and the schedule then
  waits out its eviction.
- Brokers return one by one before the end, and no timer-driven preferred election runs.
"""

import random
from pathlib import Path

import yaml

from . import paths
from .observation import write_text
from .scenario import Document

IMPATIENT = {
    "metadata.max.age.ms": 1000,
    "request.timeout.ms": 3000,
    "socket.connection.setup.timeout.ms": 1000,
    "socket.connection.setup.timeout.max.ms": 1000,
}
NO_RETRIES = {"retries": 0, "enable.idempotence": False, "delivery.timeout.ms": 4000}
LAG_S = 10
ABSORB = "7s"
EVICTION = f"{LAG_S * 3 // 2 + 3}s"
FAULT_WEIGHTS = {"kill": 4, "stop": 3, "power-loss": 4, "wipe": 1, "pause": 2, "isolate": 2}
MENDED_BY = {"pause": "resume", "isolate": "heal"}


class Schedule:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._random = random.Random(seed)
        self._brokers = list(range(1, self._random.choice([2, 3, 3, 3]) + 1))
        self._partitions = self._random.choice([1, 1, 2])
        self._harmed: dict[int, str] = {}
        self._cut: list[int] = []
        self._steps: list[Document] = []

    def document(self) -> Document:
        draw, size = self._random, len(self._brokers)
        topic = {
            "replicas": [draw.sample(self._brokers, size) for _ in range(self._partitions)],
            "config": {
                "min.insync.replicas": draw.choice([1, 2, 2, 2, 3]),
                "unclean.leader.election.enable": draw.random() < 0.3,
            },
        }
        consumer = {"topics": ["orders"], "config": IMPATIENT | {"auto.offset.reset": "earliest"}}
        self._plan()
        return {
            "about": "A generated fault schedule. Do not edit: see generator.py.",
            "cluster": {
                "brokers": size + 1,
                "config": {"auto.leader.rebalance.enable": False, "replica.lag.time.max.ms": LAG_S * 1000},
                "disk": {"writeback": "never"},
            },
            "topics": {"orders": topic},
            "producers": {
                name: {"topic": "orders", "config": {"acks": acks} | NO_RETRIES | IMPATIENT}
                for name, acks in (("safe", "all"), ("fast", 1))
            },
            "consumers": {"audit": consumer} if self._seed % 3 == 0 else {},
            "admin": {"config": dict(IMPATIENT)},
            "steps": self._steps,
            "expect": {"lost": "any"},
        }

    def _plan(self) -> None:
        self._write("safe", 3)
        # Most schedules first take every replica down, since that is where elections get interesting.
        if self._random.random() < 0.7:
            for _ in self._brokers:
                self._harm()
                self._write_some()
        for _ in range(self._random.randint(3, 5)):
            self._act()
            self._write_some()
        if self._cut:
            self._heal_cut()
        while self._harmed:
            self._mend()
        self._write("safe", 1)

    def _act(self) -> None:
        healthy = len(self._healthy())
        actions = {
            self._harm: 2 * healthy,
            self._mend: 4 * len(self._harmed),
            self._elect: 2 if healthy else 0,
            self._flush: 1 if healthy else 0,
            self._make_cut: 4 if healthy >= 2 and not self._cut else 0,
            self._heal_cut: 2 if self._cut else 0,
        }
        self._random.choices(list(actions), list(actions.values()))[0]()

    def _healthy(self) -> list[int]:
        return [broker for broker in self._brokers if broker not in self._harmed]

    def _harm(self) -> None:
        broker = self._random.choice(self._healthy())
        fault = self._random.choices(list(FAULT_WEIGHTS), list(FAULT_WEIGHTS.values()))[0]
        self._harmed[broker] = fault
        keep = self._random.choice(["none", "none", "all"])
        self._steps.append({fault: {"node": broker, "keep": keep} if fault == "power-loss" else broker})
        self._steps.append({"until": {"broker": broker, "fenced": True}})
        self._absorb()

    def _mend(self) -> None:
        broker = self._random.choice(sorted(self._harmed))
        verb = MENDED_BY.get(self._harmed.pop(broker), "start")
        # Healing a node would also end its other cuts, and its isolation from another isolated node.
        spared = {broker, *(it for it, fault in self._harmed.items() if fault == "isolate")}
        spared |= set(self._cut) if broker in self._cut else set()
        others = [it for it in range(1, len(self._brokers) + 2) if it not in spared]
        sides = {"a": broker, "b": [*others, "controllers", "clients", "admin"]}
        self._steps.append({verb: sides if verb == "heal" else broker})
        self._steps.append({"until": {"broker": broker, "fenced": False}})
        self._absorb()

    def _make_cut(self) -> None:
        self._cut = self._random.sample(self._healthy(), 2)
        self._steps.append({"cut": {"a": self._cut[0], "b": self._cut[1]}})
        self._absorb()

    def _heal_cut(self) -> None:
        if any(self._harmed.get(broker) == "isolate" for broker in self._cut):
            self._cut = []  # the end of the isolation heals it
            return
        self._steps.append({"heal": {"a": self._cut[0], "b": self._cut[1]}})
        self._cut = []
        self._absorb()

    def _elect(self) -> None:
        partition = f"orders-{self._random.randrange(self._partitions)}"
        kind = "unclean" if self._harmed or self._cut else "preferred"
        self._steps.append({"elect": {"partition": partition, "type": kind}})
        self._absorb()

    def _flush(self) -> None:
        self._steps.append({"flush": self._random.choice(self._healthy())})

    def _absorb(self) -> None:
        self._steps.append({"wait": ABSORB})
        if self._cut:
            self._write("fast", 1)
            self._steps.append({"wait": EVICTION})

    def _write_some(self) -> None:
        if self._healthy():
            self._write(self._random.choice(["safe", "safe", "fast"]), self._random.randint(1, 2))

    def _write(self, producer: str, count: int) -> None:
        for partition in range(self._partitions):
            self._steps.append({"produce": {"by": producer, "partition": partition, "count": count}})
        self._steps.append({"wait": "2s"})


def path_of(seed: int) -> Path:
    return paths.GENERATED / f"schedule-{seed:02}.yaml"


def text_of(seed: int) -> str:
    document = Schedule(seed).document()
    steps = document.pop("steps")
    lines = [f"  - {_flow(step)[1:-1]}\n" for step in steps]
    return (
        yaml.safe_dump(document, default_flow_style=None, sort_keys=False, width=200)
        + "steps:\n"
        + "".join(lines)
    )


def generate(seed: int) -> Path:
    write_text(path_of(seed), text_of(seed))
    return path_of(seed)


def _flow(value: Document) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=200).strip()
