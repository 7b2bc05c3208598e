"""Refuses, before anything starts, the scenarios that cannot be repeated on real Kafka."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..release import Release
from ..scenario import Document, NotComparableError, Scenario, Step
from . import conditions
from .proxy import API_KEYS

MESSAGE_FIELDS = {"api", "kind", "from", "to", "skip", "count"}
NODE_VERBS = ("stop", "kill", "wipe", "destroy", "start", "pause", "resume", "flush", "isolate")
CONDITION_VERBS = ("until", "check", "always", "never")
# Verb -> the fields that it may have.
STEP_FIELDS: dict[str, set[str]] = {verb: {"node"} for verb in NODE_VERBS} | {
    "produce": {"by", "count", "topic", "partition", "key", "value", "values", "burst", "wait"},
    "wait": set(),
    "at": set(),
    "power-loss": {"node", "keep"},
    "damage": {"node", "partition", "file", "cut-bytes", "flip-byte", "bit"},
    "cut": {"a", "b", "one-way"},
    "heal": {"a", "b"},
    "hold": MESSAGE_FIELDS | {"name"},
    "release": set(),
    "drop": MESSAGE_FIELDS,
    "elect": {"partition", "type", "wait"},
    "delete-records": {"partition", "before", "wait"},
    "create-topic": {"name", "replicas", "config", "wait"},
    "delete-topic": {"name", "wait"},
    "add-partitions": {"topic", "partitions", "replicas", "wait"},
    "alter-config": {"topic", "broker", "config", "remove", "wait"},
    "reassign": {"partition", "replicas", "cancel", "throttle", "keep-throttle", "wait"},
    "rolling-restart": {"node", "await", "within", "pause", "kafka"},
    "repeat": {"times", "do"},
}
SECTIONS = {
    "format",
    "name",
    "about",
    "kafka",
    "seed",
    "cluster",
    "topics",
    "producers",
    "consumers",
    "admin",
}
SECTIONS |= {"steps", "settle", "expect", "variants"}


def all_steps(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        if step.verb == "repeat":
            yield from all_steps(map(Step.parse, step.argument.get("do", [])))


def upgrades_of(scenario: Scenario) -> list[Release]:
    rolls = [
        it.argument
        for it in all_steps(scenario.steps)
        if it.verb == "rolling-restart" and isinstance(it.argument, dict)
    ]
    return [release for roll in rolls if (release := Release.parse(roll.get("kafka")))]


def require_comparable(scenario: Scenario) -> None:
    _require_setup(scenario)
    for step in all_steps(scenario.steps):
        if step.verb in CONDITION_VERBS:
            _require_condition(step.argument)
        else:
            _require_action(scenario, step)
    for condition in scenario.section("expect").get("state", []):
        _require_condition(condition)


def _require_setup(scenario: Scenario) -> None:
    cluster = scenario.section("cluster")
    if keys := scenario.document.get("unapplied-overrides"):
        raise NotComparableError(f"the harness cannot set `{keys[0]}` on real Kafka")
    _require_known(scenario.document, SECTIONS, "a scenario")
    _require_known(cluster, {"brokers", "coordinator", "controllers", "config", "disk"}, "the cluster")
    _require_known(cluster.get("disk", {}), {"writeback"}, "the disk")
    release = scenario.release
    _require(
        {"kraft": release.has_kraft, "zookeeper": release.has_zookeeper}.get(scenario.coordinator),
        f"the harness cannot run Kafka {release} with {scenario.coordinator}",
    )
    for broker in scenario.brokers.values():
        _require_known(broker, {"id", "rack", "spare", "config"}, "a broker")
    for topic in scenario.section("topics").values():
        _require("replicas" in topic, "Kafka places a topic without `replicas` at random")
    for producer in scenario.section("producers").values():
        _require_known(producer, {"topic", "config", "size", "keys"}, "a producer")
        codec = producer.get("config", {}).get("compression.type", "none")
        _require(codec in ("none", "gzip"), f"the harness cannot read {codec} batches")
    for consumer in scenario.section("consumers").values():
        _require("group.id" not in consumer.get("config", {}), "the harness runs no consumer groups")


def _require_condition(condition: Document) -> None:
    subject = conditions.subject_of(condition)
    _require(subject is not None, f"the harness cannot observe {condition}")
    _require_known(condition, conditions.FIELDS[str(subject)] | {str(subject), "within"}, "a condition")
    if "view" in condition:
        _require_known(condition, conditions.VIEW_FIELDS | {"partition", "view", "within"}, "a broker's view")


def _require_action(scenario: Scenario, step: Step) -> None:
    _require(step.verb in STEP_FIELDS, f"the harness cannot do `{step.verb}`")
    fields = step.argument if isinstance(step.argument, dict) else {}
    _require_known(fields, STEP_FIELDS[step.verb] | {"as"}, f"`{step.verb}`")
    _require(fields.get("api", "Produce") in API_KEYS, f"the proxy does not know the API in `{step}`")
    nodes = str(fields.get("node", step.argument)) if step.verb in NODE_VERBS else ""
    _require("standby" not in nodes, "the harness cannot tell which voter is the `standby`")
    _require(
        not (step.verb == "wipe" and scenario.coordinator == "zookeeper" and "controller-" in nodes),
        "the harness cannot follow a ZooKeeper that loses its data",
    )
    if not scenario.release.has_full_admin_client:
        _require(
            step.verb not in ("delete-records", "alter-config", "add-partitions")
            and fields.get("type") != "unclean"
            and not {"throttle", "cancel"} & fields.keys(),
            f"the harness cannot do `{step}` before Kafka 2.4",
        )
    if step.verb in ("create-topic", "add-partitions"):
        _require("replicas" in fields, "Kafka places partitions without `replicas` at random")
    if step.verb == "alter-config":
        _require(
            "topic" in fields or isinstance(fields.get("broker"), int),
            "the harness alters one broker, by its id",
        )
    if step.verb == "damage":
        _require(fields.get("file") != "clean-shutdown", "the harness cannot damage that file")
    if step.verb == "rolling-restart":
        _require(
            fields.get("await", "isr") == "isr", "a roll that does not await the ISR races the JVMs' start-up"
        )
        upgrades = scenario.coordinator == "kraft" and Release.parse(fields.get("kafka"))
        _require(upgrades or "kafka" not in fields, "the harness upgrades only KRaft clusters")
    if step.verb == "power-loss":
        never_written_back = scenario.section("cluster").get("disk", {}).get("writeback") == "never"
        certain = fields.get("keep") == "all" or (fields.get("keep") == "none" and never_written_back)
        _require(certain, "a power loss needs `keep: all`, or `keep: none` with `writeback: never`")
    if step.verb == "produce":
        producer = scenario.section("producers").get(fields["by"], {})
        topic = scenario.section("topics").get(fields.get("topic", producer.get("topic")), {})
        placed = (
            len(topic.get("replicas", [])) <= 1 or "keys" in producer or {"partition", "key"} & fields.keys()
        )
        _require(placed, "Kafka picks the partition of a record without a key at random")
        _require(
            None not in (fields.get("value", ""), *fields.get("values", [])),
            "the driver sends no null values",
        )


def _require_known(fields: Document, known: set[str], owner: str) -> None:
    for field in fields:
        _require(field in known, f"the harness cannot repeat `{field}` of {owner}")


def _require(condition: Any, reason: str) -> None:
    if not condition:
        raise NotComparableError(reason)
