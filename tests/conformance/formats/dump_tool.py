"""Kafka's kafka-dump-log must find no fault in an export, and read in it what ksim reads."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..real.installation import Installation
from ..scenario import Document
from .export import Replica
from .tools import run_tool, try_tool

TOOL = "org.apache.kafka.tools.DumpLogSegments"
# The tool expects every segment to start at offset 0, Kafka's own too.
FALSE_ALARM = re.compile(r"Non-consecutive offsets in .*\n +-1 is followed by \d+\n(?! )")
# For each kind of row: how the tool prints it, and ksim's names for those fields.
ROWS = {
    "batch": (
        r"^baseOffset: (\d+) lastOffset: (\d+) count: (\d+) baseSequence: (\S+) .* producerId: (\S+) .*"
        r"partitionLeaderEpoch: (\d+) .* position: (\d+) CreateTime: (\d+) size: (\d+) magic: 2 "
        r"compresscodec: (\w+) crc: (\d+) isvalid: true$",
        "base_offset last_offset count base_sequence producer_id leader_epoch position max_timestamp size "
        "compression crc",
    ),
    "record": (
        r"^\| offset: (\d+) CreateTime: (\d+) .* headerKeys: \[\w*\](?: key: (\S+))?(?: payload: (\S+))?$",
        "offset timestamp key value",
    ),
    "offset index": (r"^offset: (\d+) position: ([1-9]\d*)$", "offset log_position"),
    "time index": (r"^timestamp: ([1-9]\d*) offset: (\d+)$", "timestamp offset"),
    "producer snapshot": (
        r"^producerId: (\d+) producerEpoch: (\d+) .* lastSequence: (\d+) lastOffset: (\d+) "
        r"offsetDelta: (\d+) timestamp: (\d+)",
        "producer_id producer_epoch last_sequence last_offset offset_delta timestamp",
    ),
}


def differences(kafka: Installation, replicas: list[Replica]) -> Iterator[str]:
    files = [file["path"] for replica in replicas for file in replica.files]
    # Without --index-sanity-check, the tool checks every entry of an index against its segment.
    done = try_tool(kafka, TOOL, "--deep-iteration", "--print-data-log", "--files", ",".join(files))
    if done.returncode != 0:
        yield f"kafka-dump-log exited with {done.returncode}"
    yield from FALSE_ALARM.sub("", done.stderr).splitlines()
    yield from re.findall(r"^Found .*", done.stdout, re.M)
    for kind, (pattern, fields) in ROWS.items():
        theirs = re.findall(pattern, done.stdout, re.M)
        ours = [_cells(row, fields) for replica in replicas for row in _rows(replica, kind)]
        if difference := first_difference(theirs, ours):
            yield f"{kind} {difference}"

    indexes = [file for file in files if file.endswith("index")]
    sane = run_tool(kafka, TOOL, "--index-sanity-check", "--files", ",".join(indexes))
    if (passed := sane.count("passed sanity check")) != len(indexes):
        yield f"{passed} of {len(indexes)} indexes passed the sanity check"


def notices_a_wrong_index(kafka: Installation, replica: Replica, scratch: Path) -> bool:
    """The tool exits with 0 whatever it finds, so this shows that its silence means something."""
    index = min(Path(shutil.copytree(replica.directory, scratch)).glob("*.index"))
    index.write_bytes(index.read_bytes()[:4] + bytes(4))
    return "Mismatches in" in try_tool(kafka, TOOL, "--files", index).stderr


def first_difference(kafka: list[tuple[str, ...]], ksim: list[tuple[str, ...]]) -> str | None:
    for number, (theirs, ours) in enumerate(zip(kafka, ksim, strict=False)):
        if theirs != ours:
            return f"row {number}: Kafka {theirs}, ksim {ours}"
    return None if len(kafka) == len(ksim) else f"rows: Kafka {len(kafka)}, ksim {len(ksim)}"


def _rows(replica: Replica, kind: str) -> list[Document]:
    return (
        replica.batches if kind == "batch" else replica.records if kind == "record" else replica.entries(kind)
    )


def _cells(row: Document, fields: str) -> tuple[str, ...]:
    return tuple("" if row[field] is None else str(row[field]) for field in fields.split())
