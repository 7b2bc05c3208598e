"""What the real clients reported, judged against the final logs."""

from collections import Counter
from dataclasses import dataclass, field

from ..scenario import Document
from ..segments import Record

# After one of these the record may or may not be in the log.
AMBIGUOUS_ERRORS = {
    "REQUEST_TIMED_OUT",
    "NETWORK_EXCEPTION",
    "NOT_LEADER_OR_FOLLOWER",
    "NOT_ENOUGH_REPLICAS_AFTER_APPEND",
}

Logs = dict[str, list[Record]]  # the leaders' records, for each partition that has a leader


@dataclass
class Send:
    producer: str
    value: str
    retries: list[Document] = field(default_factory=list)
    reply: Document | None = None  # stays None if the producer dies first
    pending: bool = True

    @property
    def outcome(self) -> str:
        if self.reply is None:
            return "unknown"
        if not self.reply["error"]:
            return "acked"
        errors = [
            retry["error"] for retry in self.retries if self.reply["partition"] in (retry["partition"], None)
        ]
        # A record can also expire while it waits for its first or next attempt.
        if self.reply["transmissions"] > len(errors):
            errors.append(self.reply["error"])
        return "unknown" if AMBIGUOUS_ERRORS.intersection(errors) else "failed"


def producer_ledger(sends: list[Send], logs: Logs, log_starts: dict[str, int]) -> Document:
    outcomes = Counter(send.outcome for send in sends)
    errors = Counter(send.reply["error"] for send in sends if send.reply and send.reply["error"])
    ledger: Document = {"sent": len(sends)} | {
        name: outcomes[name] for name in ("acked", "failed", "unknown")
    }
    ledger |= {"errors": dict(sorted(errors.items())), "lost": 0, "unavailable": 0}
    stored = Counter((partition, record.value) for partition, log in logs.items() for record in log)
    for send in sends:
        if send.reply is None or send.reply["error"]:
            continue
        partition = send.reply["partition"]
        if partition not in logs:
            ledger["unavailable"] += partition in log_starts  # else its topic was deleted
        elif stored[partition, send.value]:
            stored[partition, send.value] -= 1
        elif not 0 <= send.reply["offset"] < log_starts[partition]:
            ledger["lost"] += 1
    copies = Counter(record.value for log in logs.values() for record in log)
    copies.subtract(send.value for send in sends)
    return ledger | {
        "duplicated": (+copies).total(),
        "reordered": sum(_reordered(sends, it) for it in logs.values()),
    }


def _reordered(sends: list[Send], log: list[Record]) -> int:
    """Records first stored after one that their producer sent later."""
    order: dict[str | None, tuple[str, int]] = {}
    for number, send in enumerate(sends):
        order.setdefault(send.value, (send.producer, number))
    newest: dict[str, int] = {}
    count = 0
    for value in dict.fromkeys(record.value for record in log if record.value in order):
        producer, number = order[value]
        count += number < newest.get(producer, -1)
        newest[producer] = max(number, newest.get(producer, -1))
    return count


@dataclass
class Reader:
    reads: Counter[tuple[str, int, str]] = field(default_factory=Counter)
    positions: dict[str, int] = field(default_factory=dict)

    def counts(self) -> Document:
        return {"read": len(self.reads), "reread": self.reads.total() - len(self.reads)}

    def skipped(self, logs: Logs, log_starts: dict[str, int]) -> int:
        """Between its first read and its position: unread records, and unread offsets that are deleted."""
        count, offsets = 0, {read[:2] for read in self.reads}
        for name, log in logs.items():
            end = self.positions.get(name, 0)
            passed = range(min((offset for it, offset in offsets if it == name), default=end), end)
            count += sum(it.offset in passed and (name, it.offset, it.value) not in self.reads for it in log)
            count += sum(it < log_starts[name] and (name, it) not in offsets for it in passed)
        return count

    def vanished(self, logs: Logs, log_starts: dict[str, int]) -> int:
        kept = {(partition, record.offset, record.value) for partition, log in logs.items() for record in log}
        return sum(
            read[0] in logs and read[1] >= log_starts[read[0]] and read not in kept for read in self.reads
        )
