"""The coordinator's committed state, whichever coordinator it is."""

import time

from ..observation import partition_entry
from ..scenario import Document

PROMPT_COMMIT_MS = 500


def commit_time_ms(stamp_ms: int) -> int:
    """Of a write just seen committed. Its own stamp is more exact, unless it waited for a majority."""
    now_ms = round(time.time() * 1000)
    return stamp_ms if now_ms - stamp_ms < PROMPT_COMMIT_MS else now_ms


class Metadata:
    def __init__(self) -> None:
        self.brokers: dict[int, Document] = {}
        self.partitions: dict[str, Document] = {}
        self.controller: str | None = None  # the host that was activated last
        self._first_replicas: dict[str, list[int]] = {}

    def _change_broker(self, broker: int, change: str) -> Document:
        self.brokers[broker] = {"fenced": change in ("registered", "fenced", "left")}
        return {"broker": broker, "change": change}

    def _change_partition(self, name: str, changes: Document) -> Document:
        state = self.partitions.setdefault(name, {"elr": [], "adding": [], "removing": []})
        state |= changes
        entry = partition_entry(name, state, self._first_replicas.setdefault(name, state["ar"]))
        state |= {key: entry[key] for key in ("leader", "isr", "elr")}
        return entry

    def _remove_topic(self, topic: str) -> None:
        for name in [it for it in self.partitions if it.rsplit("-", 1)[0] == topic]:
            del self.partitions[name], self._first_replicas[name]
