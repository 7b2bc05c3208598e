"""Evaluates a scenario's conditions and expectations on state in the shape of ksim's result."""

import operator
import re
from typing import Any

from ..scenario import Document

BOUNDS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
# Subject -> the fields that can be observed on real Kafka.
FIELDS = {
    "partition": {
        "leader",
        "leader_epoch",
        "ar",
        "isr",
        "osr",
        "adding",
        "removing",
        "elr",
        "log_start",
        "lw",
        "lso",
        "hw",
        "leo",
        "replicas",
        "view",
    },
    "broker": {"running", "fenced"},
    "consumer": {"read", "reread", "skipped", "vanished"},
    "held": set(),
}
VIEW_FIELDS = {"leader", "leader_epoch", "isr", "log_start", "lso", "hw", "leo"}


def subject_of(condition: Document) -> str | None:
    return next((subject for subject in FIELDS if subject in condition), None)


def matches(wanted: Any, actual: Any, name: object = None) -> bool:
    if isinstance(wanted, dict):
        return actual is not None and all(
            key in actual and matches(item, actual[key], key) for key, item in wanted.items()
        )
    if isinstance(wanted, list):
        return bool(wanted == actual if name == "ar" else sorted(wanted) == sorted(actual))
    if wanted in ("none", None) or actual is None:
        return actual is None and wanted in ("none", None)
    if not isinstance(wanted, str):
        return bool(wanted == actual)
    if bound := re.fullmatch(r"([<>]=?) *(\d+)", wanted):
        return bool(BOUNDS[bound[1]](actual, int(bound[2])))
    if span := re.fullmatch(r"(\d*)\.\.(\d*)", wanted):
        return bool(int(span[1] or 0) <= actual <= int(span[2] or actual))
    return wanted == "any"
