"""Writes series as one block of Prometheus's database, in the format of its tsdb/docs/format.

The week has some ten million samples, which `promtool` or remote write would take as one entry
each. Here a value that stays the same costs two bits a sample, and equal series share their chunks.
"""

import json
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from gputally.sim.week.series import Samples, Series

_BLOCK_ID = "01000000000000000000000000"  # Any ULID will do, since there is one block.
_CHUNKS_HEADER = bytes.fromhex("85bd40dd01000000")
_INDEX_HEADER = bytes.fromhex("baaad70002")
_XOR_ENCODING = b"\x01"
_STALE_BITS = 0x7FF0000000000002
_SERIES_ALIGNMENT = 16
# A query reads a chunk from its start, so a chunk must not be long.
_SAMPLES_PER_CHUNK = 480

_Chunk = tuple[int, int, int]  # its first and last time in milliseconds, and its place in the file


def write_block(database: Path, series: Series) -> None:
    """Replaces the block that an earlier call wrote there."""
    chunks = _ChunkFile()
    by_labels = {labels: chunks.add(runs) for labels, runs in sorted(series.items()) if runs}
    meta = {
        "ulid": _BLOCK_ID,
        "version": 1,
        "minTime": min(own[0][0] for own in by_labels.values()),
        "maxTime": max(own[-1][1] for own in by_labels.values()) + 1,
        "compaction": {"level": 1, "sources": [_BLOCK_ID]},
    }
    block = database / _BLOCK_ID
    (block / "chunks").mkdir(parents=True, exist_ok=True)
    (block / "chunks/000001").write_bytes(chunks.data)
    (block / "index").write_bytes(_index(by_labels))
    (block / "meta.json").write_text(json.dumps(meta))


class _ChunkFile:
    def __init__(self) -> None:
        self.data = bytearray(_CHUNKS_HEADER)
        self._known: dict[tuple[Samples, ...], list[_Chunk]] = {}

    def add(self, runs: Sequence[Samples]) -> list[_Chunk]:
        if (key := tuple(runs)) not in self._known:
            self._known[key] = [self._write(part) for part in _in_chunks(runs)]
        return self._known[key]

    def _write(self, runs: Sequence[Samples]) -> _Chunk:
        place, body = len(self.data), _encoded(runs)
        self.data += _uvarint(len(body)) + _with_checksum(_XOR_ENCODING + body)
        return runs[0].first * 1000, (runs[-1].end - runs[-1].step) * 1000, place


def _in_chunks(runs: Iterable[Samples]) -> Iterator[list[Samples]]:
    chunk: list[Samples] = []
    room = _SAMPLES_PER_CHUNK
    for run in runs:
        done = 0
        while done < run.count:
            count = min(room, run.count - done)
            value = None if run.value is None else run.value + done * run.rise
            chunk.append(Samples(run.first + done * run.step, count, run.step, value, run.rise))
            done, room = done + count, room - count
            if not room:
                yield chunk
                chunk, room = [], _SAMPLES_PER_CHUNK
    if chunk:
        yield chunk


def _encoded(runs: Sequence[Samples]) -> bytes:
    """Each time is written as the change of the step, and each value as its XOR with the last."""
    bits, count, last_time, last_step, last_value = [], 0, 0, 0, 0
    for run in runs:
        # From a steady run's third sample on, neither the step nor the value changes.
        spelled_out = run.count if run.rise else min(run.count, 2)
        for position in range(spelled_out):
            time = (run.first + position * run.step) * 1000
            value = _STALE_BITS if run.value is None else _bits(run.value + position * run.rise)
            step = time - last_time
            if count == 0:
                bits += [_as_bits(_varint(time)), f"{value:064b}"]
            elif count == 1:
                bits += [_as_bits(_uvarint(step)), _value_bits(value ^ last_value)]
            else:
                change = "0" if step == last_step else f"1111{(step - last_step) % 2**64:064b}"
                bits += [change, _value_bits(value ^ last_value)]
            count, last_time, last_step, last_value = count + 1, time, step, value
        bits.append("00" * (run.count - spelled_out))
        count, last_time = count + run.count - spelled_out, (run.end - run.step) * 1000
    text = "".join(bits)
    text += "0" * (-len(text) % 8)
    return struct.pack(">H", count) + int(text, 2).to_bytes(len(text) // 8)


def _value_bits(difference: int) -> str:
    if not difference:
        return "0"
    leading_zeros = min(31, 64 - difference.bit_length())
    significant = f"{difference:064b}"[leading_zeros:].rstrip("0")
    return f"11{leading_zeros:05b}{len(significant) % 64:06b}{significant}"


def _bits(value: float) -> int:
    return int.from_bytes(struct.pack(">d", value))


def _as_bits(data: bytes) -> str:
    return f"{int.from_bytes(data):0{8 * len(data)}b}"


def _index(series: dict[tuple[tuple[str, str], ...], list[_Chunk]]) -> bytes:
    """`series` is sorted by its labels."""
    symbols = sorted({text for labels in series for pair in labels for text in pair})
    numbers = {text: _uvarint(number) for number, text in enumerate(symbols)}
    data = bytearray(_INDEX_HEADER)
    symbols_at = len(data)
    data += _table(list(map(_string, symbols)))
    series_at = len(data)
    postings: defaultdict[tuple[str, str], list[bytes]] = defaultdict(list)
    for labels, chunks in series.items():
        data += bytes(-len(data) % _SERIES_ALIGNMENT)
        reference = struct.pack(">I", len(data) // _SERIES_ALIGNMENT)
        for pair in (("", ""), *labels):  # The empty pair lists every series.
            postings[pair].append(reference)
        names = b"".join(numbers[text] for pair in labels for text in pair)
        entry = _uvarint(len(labels)) + names + _chunk_list(chunks)
        data += _uvarint(len(entry)) + _with_checksum(entry)
    postings_at, offsets = len(data), []
    for name, value in sorted(postings):
        data += bytes(-len(data) % 4)
        offsets.append(_uvarint(2) + _string(name) + _string(value) + _uvarint(len(data)))
        data += _table(postings[name, value])
    label_table_at = len(data)
    data += _table([])  # Prometheus no longer reads the label indices.
    postings_table_at = len(data)
    data += _table(offsets)
    contents = (symbols_at, series_at, postings_at, label_table_at, postings_at, postings_table_at)
    return bytes(data + _with_checksum(struct.pack(">6Q", *contents)))


def _chunk_list(chunks: Sequence[_Chunk]) -> bytes:
    first, last, place = chunks[0]
    parts = [_uvarint(len(chunks)), _varint(first), _uvarint(last - first), _uvarint(place)]
    for (_, earlier_last, earlier_place), (first, last, place) in pairwise(chunks):
        parts += [_uvarint(first - earlier_last), _uvarint(last - first)]
        parts.append(_varint(place - earlier_place))
    return b"".join(parts)


def _table(entries: Sequence[bytes]) -> bytes:
    body = struct.pack(">I", len(entries)) + b"".join(entries)
    return struct.pack(">I", len(body)) + _with_checksum(body)


def _string(text: str) -> bytes:
    return _uvarint(len(text.encode())) + text.encode()


def _varint(number: int) -> bytes:
    return _uvarint(number << 1 if number >= 0 else ~(number << 1))


def _uvarint(number: int) -> bytes:
    data = bytearray()
    while number >= 0x80:
        data.append(number & 0x7F | 0x80)
        number >>= 7
    data.append(number)
    return bytes(data)


def _checksum_of_byte(byte: int) -> int:
    for _ in range(8):
        byte = (byte >> 1) ^ (0x82F63B78 if byte & 1 else 0)
    return byte


_CHECKSUMS = [_checksum_of_byte(byte) for byte in range(256)]


def _with_checksum(data: bytes) -> bytes:
    """The checksum is CRC-32C, which the standard library lacks."""
    checksum = 0xFFFFFFFF
    for byte in data:
        checksum = _CHECKSUMS[(checksum ^ byte) & 0xFF] ^ (checksum >> 8)
    return data + struct.pack(">I", checksum ^ 0xFFFFFFFF)
