"""What `ksim run --export-logs` wrote for export.yaml, as ksim itself reads it."""

from dataclasses import dataclass
from pathlib import Path

from ..scenario import Document, HarnessError
from ..simulated import Ksim

SCENARIO = Path(__file__).with_name("export.yaml")
TOPIC = "orders"
PARTITION = f"{TOPIC}-0"
CODECS = {"none", "gzip", "snappy", "lz4", "zstd"}


@dataclass(frozen=True)
class Replica:
    directory: Path
    files: list[Document]  # from `ksim dump-log`

    @property
    def batches(self) -> list[Document]:
        return [batch for file in self.files for batch in file.get("batches", [])]

    @property
    def records(self) -> list[Document]:
        return [record for batch in self.batches for record in batch["records"]]

    def entries(self, kind: str) -> list[Document]:
        return [entry for file in self.files if file["kind"] == kind for entry in file["entries"]]


def export(ksim: Ksim, folder: Path) -> list[Replica]:
    """The first replica is the old leader, which truncated."""
    result = ksim.run("run", SCENARIO, "--export-logs", folder)
    if result["failures"]:
        raise HarnessError(f"{SCENARIO.name} did not run as written: {result['failures']}")
    replicas = []
    for broker, offsets in sorted(result["partitions"][PARTITION]["replicas"].items()):
        directory = folder / f"broker-{broker}" / PARTITION
        replicas.append(Replica(directory, ksim.run("dump-log", "--records", directory)["files"]))
        _require_variety(replicas[-1], offsets["leo"])
    return replicas


def _require_variety(replica: Replica, log_end: int) -> None:
    needs = {
        "freedom from damage": not any(file["damage"] for file in replica.files),
        "every offset": [record["offset"] for record in replica.records] == list(range(log_end)),
        "several segments": sum(file["kind"] == "segment" for file in replica.files) > 2,
        "every codec": {batch["compression"] for batch in replica.batches} == CODECS,
        "several leader epochs": len({batch["leader_epoch"] for batch in replica.batches}) > 1,
    }
    for kind in ("offset index", "time index", "producer snapshot"):
        needs[f"{kind} entries"] = bool(replica.entries(kind))
    if lacking := [need for need, met in needs.items() if not met]:
        raise HarnessError(f"{replica.directory} lacks {', '.join(lacking)}")
