"""Reads the transaction logs of ZooKeeper servers, whose format has not changed since 3.4."""

import io
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FILE_HEADER_BYTES = 16
FRAME = struct.Struct(">qi")  # Adler-32, length
HEADER = struct.Struct(">q4xqqi")  # session, zxid, time, operation
CREATE, DELETE, SET_DATA, MULTI, CREATE_WITH_STAT, CLOSE_SESSION = 1, 2, 5, 14, 15, -11


@dataclass(frozen=True)
class Write:
    path: str
    data: bytes | None  # None deletes the node


@dataclass(frozen=True)
class Transaction:
    zxid: int
    wall_ms: int
    session: int
    closes_session: bool
    writes: tuple[Write, ...]


class EnsembleLog:
    def __init__(self, data_directories: list[Path]) -> None:
        self._directories = data_directories
        self._parsed: dict[Path, tuple[bytes, list[Transaction]]] = {}
        self._last_zxid = -1

    def newly_committed(self) -> list[Transaction]:
        """What a majority has logged, and with it whatever comes before that in a log."""
        logs = [self._log_of(directory) for directory in self._directories]
        copies = Counter(transaction.zxid for log in logs for transaction in log)
        newest = max((zxid for zxid, count in copies.items() if count > len(logs) // 2), default=-1)
        holders = [log for log in logs if any(it.zxid == newest for it in log)]
        committed = {it.zxid: it for log in holders for it in log if it.zxid <= newest}
        self._last_zxid = max(self._last_zxid, newest)
        return [committed[zxid] for zxid in sorted(committed)]

    def _log_of(self, directory: Path) -> list[Transaction]:
        return [
            it
            for path in directory.glob("version-2/log.*")
            for it in self._read(path)
            if it.zxid > self._last_zxid
        ]

    def _read(self, path: Path) -> list[Transaction]:
        try:
            data = path.read_bytes()
        except FileNotFoundError:  # truncated away just now
            return []
        if path not in self._parsed or self._parsed[path][0] != data:
            self._parsed[path] = data, list(_transactions(data))
        return self._parsed[path][1]


def _transactions(data: bytes) -> Iterator[Transaction]:
    position = FILE_HEADER_BYTES
    while position + FRAME.size <= len(data):
        checksum, length = FRAME.unpack_from(data, position)
        body = data[position + FRAME.size :][:length]
        if length < HEADER.size or zlib.adler32(body) != checksum:
            return  # the preallocated rest, or an entry that is being written
        session, zxid, wall_ms, operation = HEADER.unpack_from(body)
        writes = tuple(_writes(operation, io.BytesIO(body[HEADER.size :])))
        yield Transaction(zxid, wall_ms, session, operation == CLOSE_SESSION, writes)
        position += FRAME.size + length + 1  # one byte ends the entry


def _writes(operation: int, body: io.BytesIO) -> Iterator[Write]:
    """A multi that failed is logged as errors only."""
    if operation in (CREATE, CREATE_WITH_STAT, SET_DATA):
        yield Write(_buffer(body).decode(), _buffer(body))
    elif operation == DELETE:
        yield Write(_buffer(body).decode(), None)
    elif operation == MULTI:
        for _ in range(_int(body)):
            yield from _writes(_int(body), io.BytesIO(_buffer(body)))


def _buffer(body: io.BytesIO) -> bytes:
    return body.read(max(0, _int(body)))


def _int(body: io.BytesIO) -> int:
    return int.from_bytes(body.read(4), signed=True)
