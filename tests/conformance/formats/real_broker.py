"""Puts an exported partition under a real broker, as docs/storage.md tells users to, and reads it back."""

import contextlib
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ..real.installation import Installation
from ..real.sandbox import SCRATCH, call_in_sandbox
from ..real.storage import Storage
from ..scenario import Document, HarnessError
from .dump_tool import first_difference
from .export import PARTITION, TOPIC, Replica
from .tools import LIMIT_S, run_tool

SETTINGS = """process.roles=broker,controller
node.id=1
controller.quorum.voters=1@localhost:9093
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
broker.heartbeat.interval.ms=200
auto.create.topics.enable=false
log.cleaner.dedupe.buffer.size=2097152
"""
SERVER = "localhost:9092"
CLIENT = ("--bootstrap-server", SERVER, "--topic", TOPIC)
TOOLS = "org.apache.kafka.tools"


def differences(kafka: Installation, replica: Replica) -> list[str]:
    logs = kafka.home / "logs" / "bytes"
    found: list[str] = call_in_sandbox(__name__, logs, (kafka, replica, logs / "broker.log"))
    return found


def _serve(kafka: Installation, replica: Replica, log: Path) -> Iterator[str]:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    directory = Storage(SCRATCH / "broker", 1, kafka.formatted_storage).logs
    settings = SCRATCH / "server.properties"
    settings.write_text(f"{SETTINGS}log.dirs={directory}\n")
    with _broker(kafka, settings, log):
        run_tool(kafka, f"{TOOLS}.TopicCommand", *CLIENT, "--create", "--config", "retention.ms=-1")
    _replace_partition(directory / PARTITION, replica.directory)
    with _broker(kafka, settings, log):
        yield from _compare_records(kafka, replica)
        yield from _compare_offsets(kafka, replica.records)
    # A broker that has to mend a file serves the records all the same.
    for exported in replica.directory.glob("0*"):
        kept = directory / PARTITION / exported.name
        if not kept.exists() or not kept.read_bytes().startswith(exported.read_bytes()):
            yield f"the broker removed or rewrote {exported.name}"
    yield from (line for line in log.read_text().splitlines() if "orrupt" in line and PARTITION in line)


def _replace_partition(partition: Path, exported: Path) -> None:
    """Keeps partition.metadata: under ksim's topic id, the broker would set the log aside as a stray."""
    topic_id = (partition / "partition.metadata").read_bytes()
    shutil.rmtree(partition)
    shutil.copytree(exported, partition)
    (partition / "partition.metadata").write_bytes(topic_id)


@contextlib.contextmanager
def _broker(kafka: Installation, settings: Path, log: Path) -> Iterator[None]:
    with log.open("a") as output:
        process = subprocess.Popen(kafka.java("kafka.Kafka", str(settings)), stdout=output, stderr=output)
    try:
        yield
    finally:
        process.terminate()
        process.wait(LIMIT_S)


def _compare_records(kafka: Installation, replica: Replica) -> Iterator[str]:
    ours = [_line(batch, record) for batch in replica.batches for record in batch["records"]]
    printed = run_tool(kafka, Path(__file__).with_name("PrintRecords.java"), SERVER, TOPIC)
    if difference := first_difference([tuple(line.split("\t")) for line in printed.splitlines()], ours):
        yield f"consumed {difference}"


def _line(batch: Document, record: Document) -> tuple[str, ...]:
    return (
        f"CreateTime:{record['timestamp']}",
        f"Offset:{record['offset']}",
        f"Epoch:{batch['leader_epoch']}",
        ",".join(f"{header['key']}:{header['value']}" for header in record["headers"]) or "NO_HEADERS",
        record["key"] or "null",
        record["value"] or "null",
    )


def _compare_offsets(kafka: Installation, records: list[Document]) -> Iterator[str]:
    """The log's end, and a search by time, which goes through both of ksim's indexes."""
    time = records[len(records) * 3 // 4 - 1]["timestamp"]
    first_at_that_time = next(record["offset"] for record in records if record["timestamp"] >= time)
    for query, offset in (("latest", len(records)), (str(time), first_at_that_time)):
        answer = run_tool(kafka, f"{TOOLS}.GetOffsetShell", *CLIENT, "--time", query).strip()
        if answer != f"{TOPIC}:0:{offset}":
            yield f"the offset at time {query}: Kafka {answer}, ksim {offset}"


if __name__ == "__main__":
    try:
        pickle.dump(list(_serve(*pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
    except HarnessError as error:
        sys.exit(str(error))
