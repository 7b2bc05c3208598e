"""Holds an export to Kafka's dump tool and to a real broker."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..real.installation import Installation
from ..referee import Outcome, Verdict
from ..scenario import HarnessError
from ..simulated import Ksim
from . import dump_tool, real_broker
from .export import export


def verdicts(ksim: Ksim, kafka: Installation) -> Iterator[Verdict]:
    with tempfile.TemporaryDirectory(prefix="ksim-bytes-") as folder, ThreadPoolExecutor(1) as pool:
        replicas = export(ksim, Path(folder, "export"))
        served = pool.submit(real_broker.differences, kafka, replicas[0])
        if not dump_tool.notices_a_wrong_index(kafka, replicas[0], Path(folder, "damaged")):
            raise HarnessError("kafka-dump-log did not report an index that was made wrong")
        files = sum(len(replica.files) for replica in replicas)
        yield _verdict(
            "export: kafka-dump-log", f"{files} files", list(dump_tool.differences(kafka, replicas))
        )
        yield _verdict("export: a real broker", f"{len(replicas[0].records)} records", served.result())


def _verdict(title: str, remark: str, found: list[str]) -> Verdict:
    return Verdict(title, Outcome.DIFFERS if found else Outcome.AGREES, remark, found)
