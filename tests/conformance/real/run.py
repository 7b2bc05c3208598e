"""One run from start to finish. `python3 -m tests.conformance.real.run` is what sandbox.py starts."""

import asyncio
import fcntl
import pickle
import sys
import time
from pathlib import Path

from .. import paths
from ..observation import Observation
from ..scenario import Document, HarnessError, Scenario, broker_host
from ..segments import summarise
from . import conditions
from .cluster import ADMIN, Cluster, topic_arguments
from .installation import Installation
from .ledger import producer_ledger
from .limits import all_steps
from .steps import StepFailedError, Steps

SET_UP_LIMIT_S = 120
SETTLE_LIMIT_S = 600


async def run(scenario: Scenario, kafka: Installation, scratch: Path, logs: Path) -> Observation:
    proxied = any(step.verb in ("hold", "drop") for step in all_steps(scenario.steps))
    # Starting is nearly all the CPU that a run uses, so runs side by side take turns at it.
    with (paths.INSTALLATIONS / "starting").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        began = time.monotonic()
        cluster = Cluster(scenario, kafka, scratch, logs, proxied)
        following = asyncio.create_task(cluster.follow_zookeeper())
        await _set_up(cluster)
    steps = Steps(cluster)
    try:
        for step in scenario.steps:
            cluster.note({"step": step.verb})
            await steps.run(step)
        if scenario.document.get("settle", True):
            cluster.note({"step": "settle"})
            await _settle(cluster, steps)
    except StepFailedError as failure:
        steps.failures.append(str(failure))
    await cluster.refresh_offsets()
    if following.done():
        following.result()
    observation = _observe(cluster, steps, time.monotonic() - began)
    cluster.watchers.clear()
    await steps.do_kill(list(cluster.jvms))
    return observation


async def _set_up(cluster: Cluster) -> None:
    steps = Steps(cluster)
    await cluster.proxy.listen()
    await steps.do_start([*cluster.scenario.controllers, ADMIN])
    if cluster.scenario.coordinator == "zookeeper":
        # Alone at first, so that it becomes the controller in every run.
        await steps.do_start([next(iter(cluster.brokers))])
        await cluster.until(lambda: cluster.metadata.controller is not None, SET_UP_LIMIT_S)
    await asyncio.gather(*(cluster.jvms[host].start() for host in _down(cluster, set())))
    if not await cluster.until(lambda: _brokers_ready(cluster, set()), SET_UP_LIMIT_S):
        raise HarnessError("the brokers did not become unfenced")
    topics = cluster.scenario.section("topics")
    for name, topic in topics.items():
        reply = await cluster.jvms[ADMIN].call("create-topic", *topic_arguments(name, topic))
        if reply is None or reply["error"]:
            raise HarnessError(f"could not create {name}: {reply}")
    count = sum(len(topic["replicas"]) for topic in topics.values())
    if not await cluster.until(
        lambda: len(cluster.metadata.partitions) == count and _partitions_ready(cluster, set()),
        SET_UP_LIMIT_S,
    ):
        raise HarnessError("the brokers did not take up their partitions")
    await asyncio.gather(*map(steps.open_client, cluster.clients))


async def _settle(cluster: Cluster, steps: Steps) -> None:
    for rule in cluster.proxy.rules:
        if not rule.caught:
            steps.failures.append(f"a hold or drop never matched: {rule.name or rule.api}")
        rule.released.set()
    await steps.do_heal("all")
    await steps.do_resume([host for host, jvm in cluster.jvms.items() if jvm.paused])
    await steps.do_start(_down(cluster, steps.destroyed))
    await asyncio.gather(*steps.background)
    await cluster.refresh_offsets()
    if not await cluster.until(lambda: _settled(cluster, steps.destroyed), SETTLE_LIMIT_S):
        raise StepFailedError("the cluster did not settle")


def _down(cluster: Cluster, destroyed: set[str]) -> list[str]:
    return [
        host for host, jvm in cluster.jvms.items() if not (jvm.running or host in destroyed | cluster.spares)
    ]


def _settled(cluster: Cluster, destroyed: set[str]) -> bool:
    return (
        not any(send.pending for send in cluster.sends)
        and _brokers_ready(cluster, destroyed)
        and _partitions_ready(cluster, destroyed)
        and all(_at_the_end(cluster, name) for name in cluster.readers.keys() - destroyed)
    )


def _brokers_ready(cluster: Cluster, destroyed: set[str]) -> bool:
    return all(map(cluster.is_ready, cluster.brokers.keys() - destroyed - cluster.spares))


def _partitions_ready(cluster: Cluster, destroyed: set[str]) -> bool:
    for name in cluster.metadata.partitions:
        state = cluster.partition(name) or {}
        survivors = [broker for broker in state["ar"] if broker_host(broker) not in destroyed]
        level = {"hw": state.get("leo"), "leo": state.get("leo"), "leader_epoch": state["leader_epoch"]}
        if not conditions.matches(
            {
                "lw": "any",
                "adding": [],
                "removing": [],
                "isr": survivors,
                "replicas": dict.fromkeys(survivors, level),
            },
            state,
        ):
            return False
    return True


def _at_the_end(cluster: Cluster, consumer: str) -> bool:
    topics = cluster.scenario.section("consumers")[consumer]["topics"]
    return all(
        cluster.readers[consumer].positions.get(name) == (cluster.partition(name) or {}).get("hw")
        for name in cluster.metadata.partitions
        if name.rsplit("-", 1)[0] in topics
    )


def _observe(cluster: Cluster, steps: Steps, wall_s: float) -> Observation:
    zero = next(entry["at_ms"] for entry in cluster.timeline if "step" in entry)
    timeline = [entry | {"at_ms": entry["at_ms"] - zero} for entry in cluster.in_order()]
    logs, log_starts = cluster.leader_logs()
    ledger = producer_ledger(cluster.sends, logs, log_starts)
    consumers = {
        name: it.counts() | {"vanished": it.vanished(logs, log_starts)}
        for name, it in cluster.readers.items()
    }
    replicas = {
        name: {
            str(broker): {key: offsets[key] for key in ("log_start", "hw", "leo")}
            | {"records": summarise(cluster.records(broker, name))}
            for broker, offsets in sorted((cluster.partition(name) or {})["replicas"].items())
        }
        for name in sorted(cluster.metadata.partitions)
    }
    return Observation(
        timeline,
        ledger,
        consumers,
        replicas,
        steps.failures + _unmet(cluster, steps, ledger),
        round(wall_s, 1),
    )


def _unmet(cluster: Cluster, steps: Steps, ledger: Document) -> list[str]:
    expect = {"lost": 0} | cluster.scenario.section("expect")
    unmet = [
        f"expect {it}" for it in cluster.scenario.section("expect").get("state", []) if not steps.holds(it)
    ]
    return unmet + [
        f"expect {field}: {expect[field]}, not {value}"
        for field, value in ledger.items()
        if field in expect and not conditions.matches(expect[field], value)
    ]


def main() -> None:
    arguments = pickle.load(sys.stdin.buffer)
    try:
        observation = asyncio.run(run(*arguments))
    except HarnessError as error:
        sys.exit(str(error))
    pickle.dump(observation, sys.stdout.buffer)


if __name__ == "__main__":
    main()
