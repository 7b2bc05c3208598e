"""Reads the records of a partition directory, Kafka's or ksim's, with no help from either."""

import gzip
import io
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .scenario import HarnessError

# Base offset, length, leader epoch, magic, attributes, record count.
BATCH_HEADER = struct.Struct(">qiib4xh34xi")
UNCOUNTED_BYTES = 12  # a batch's length leaves out the base offset and itself
CODEC_MASK = 7
GZIP = 1
MAGIC_POSITION = 16
NO_EPOCH = -1


@dataclass(frozen=True)
class Record:
    offset: int
    leader_epoch: int
    key: str | None
    value: str | None


def read_records(directory: Path, log_start: int) -> list[Record]:
    segments = sorted(directory.glob("*.log"))
    return [record for segment in segments for record in _read_segment(segment) if record.offset >= log_start]


def summarise(records: Iterable[Record]) -> list[str]:
    """Loses nothing, but is short: "0..9 epoch 0: shop-0..9 (100 bytes)"."""
    runs: list[list[Record]] = []
    for record in records:
        if runs and _follows(runs[-1][-1], record):
            runs[-1].append(record)
        else:
            runs.append([record])
    return [_describe(run) for run in runs]


def _generated(record: Record) -> tuple[str, int] | None:
    match = re.fullmatch(r"(.+)-(0|[1-9]\d*)\.*", record.value or "")
    return (match[1], int(match[2])) if match else None


def _follows(last: Record, record: Record) -> bool:
    before = _generated(last)
    return (
        before is not None
        and _generated(record) == (before[0], before[1] + 1)
        and (record.offset, record.leader_epoch, record.key) == (last.offset + 1, last.leader_epoch, last.key)
        and len(record.value or "") == len(last.value or "")
    )


def _describe(run: list[Record]) -> str:
    first, last = run[0], run[-1]
    start, end = _generated(first), _generated(last)
    value = (
        f"{start[0]}-{start[1]}..{end[1]} ({len(first.value or '')} bytes)"
        if start and end
        else repr(first.value)
    )
    key = "" if first.key is None else f" key {first.key!r}"
    return f"{first.offset}..{last.offset} epoch {first.leader_epoch}: {value}{key}"


def _read_segment(path: Path) -> list[Record]:
    try:
        return list(_read_entries(path.read_bytes()))
    except ValueError as error:
        raise HarnessError(f"{path}: {error}") from error


def _read_entries(data: bytes) -> Iterator[Record]:
    position = 0
    while position + UNCOUNTED_BYTES <= len(data):
        end = position + UNCOUNTED_BYTES + int.from_bytes(data[position + 8 : position + UNCOUNTED_BYTES])
        if end > len(data):
            return  # a torn tail, on a broker that has not recovered yet
        read = _read_batch if data[position + MAGIC_POSITION] == 2 else _read_message
        yield from read(data[position:end])
        position = end


def _read_batch(batch: bytes) -> Iterator[Record]:
    base_offset, _, epoch, _, attributes, count = BATCH_HEADER.unpack_from(batch)
    if attributes & CODEC_MASK > GZIP:
        raise ValueError("the batch is neither plain nor gzipped")
    body = batch[BATCH_HEADER.size :]
    stream = io.BytesIO(gzip.decompress(body) if attributes & CODEC_MASK else body)
    for _ in range(count):
        yield _read_record(io.BytesIO(stream.read(_varint(stream))), base_offset, epoch)


def _read_message(message: bytes) -> Iterator[Record]:
    """The format before 0.11."""
    offset, magic, attributes = struct.unpack_from(">q8xbb", message)
    if magic != 1 or attributes & CODEC_MASK > GZIP:
        raise ValueError("the message is neither a v2 batch nor a plain or gzipped v1 message")
    stream = io.BytesIO(message[MAGIC_POSITION + 10 :])  # past the magic, the attributes and the timestamp
    key = _text(stream, int.from_bytes(stream.read(4), signed=True))
    size = int.from_bytes(stream.read(4), signed=True)
    if not attributes & CODEC_MASK:
        yield Record(offset, NO_EPOCH, key, _text(stream, size))
        return
    # A wrapper has the offset of its last message, and those inside it count from 0.
    inner = list(_read_entries(gzip.decompress(stream.read(size))))
    yield from (replace(record, offset=offset - inner[-1].offset + record.offset) for record in inner)


def _read_record(stream: io.BytesIO, base_offset: int, epoch: int) -> Record:
    stream.read(1)  # attributes
    _varint(stream)  # timestamp
    offset = base_offset + _varint(stream)
    key = _text(stream, _varint(stream))
    return Record(offset, epoch, key, _text(stream, _varint(stream)))


def _text(stream: io.BytesIO, size: int) -> str | None:
    return None if size < 0 else stream.read(size).decode(errors="backslashreplace")


def _varint(stream: io.BytesIO) -> int:
    zigzag = shift = 0
    while True:
        byte = stream.read(1)[0]
        zigzag |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return (zigzag >> 1) ^ -(zigzag & 1)
