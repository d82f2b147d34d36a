"""A text file that is gone through in blocks of lines, as often as a reader needs."""

import codecs
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlexp.io import limits
from mlexp.io.compression import CHUNK, chunks, read_bytes
from mlexp.io.text import decode, encoding_of

BLOCK = 1 << 18
HEAD_LINES = 200
LARGEST_HELD = 4 << 20


class Block(NamedTuple):
    first: int
    """The number of its first line."""
    data: bytes
    """Whole lines in UTF-8, each ending in LF."""

    @property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]


class TextFile:
    """A large file in UTF-8 stays on disk. Any other is decoded whole, and held.

    `encoding` is as for `decode`. Unless it is read `in_blocks`, a file must fit in memory.
    """

    def __init__(self, path: Path, encoding: str | None = None, *, in_blocks: bool = False) -> None:
        self.path, self.encoding = path, "utf-8"
        self.size = self.most_lines = 0
        self._held: bytes | None = None
        if not self._survey(in_blocks) or self.size <= LARGEST_HELD:
            content = read_bytes(path)
            self.encoding = encoding_of(path, content, encoding)
            self._held = decode(path, content, self.encoding).encode()
            self.size, self.most_lines = len(self._held), _count(self._held, b"\n")
        self.most_lines += 1

    def blocks(self, first_line: int = 1) -> Iterator[Block]:
        number = 1
        for data in self._from_disk() if self._held is None else _cut(self._held):
            data = data if data.endswith(b"\n") else data + b"\n"
            count = _count(data, b"\n")
            if number >= first_line:
                yield Block(number, data)
            elif number + count > first_line:
                yield Block(first_line, data.split(b"\n", first_line - number)[-1])
            number += count

    def lines(self) -> Iterator[str]:
        return (line for block in self.blocks() for line in block.lines)

    def whole(self) -> str:
        return b"".join(block.data for block in self.blocks()).decode()

    def count(self, word: str) -> int:
        return sum(block.data.count(word.encode()) for block in self.blocks())

    @cached_property
    def head(self) -> str:
        """Enough of the first lines to tell the format and the layout."""
        taken: list[bytes] = []
        for block in self.blocks():
            if block.first > HEAD_LINES and any(map(bytes.strip, taken)):
                break
            taken.append(block.data)
        return b"".join(taken).decode()

    def _survey(self, in_blocks: bool) -> bool:
        """Count the bytes and lines, and say whether the file is text in UTF-8."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        if not in_blocks and self.path.is_file():
            limits.check_memory(self.path, self.path.stat().st_size)
        try:
            for chunk in chunks(self.path, CHUNK):
                self.size += len(chunk)
                if not in_blocks:
                    limits.check_memory(self.path, self.size)
                self.most_lines += _count(chunk, b"\n")
                if b"\r" in chunk:
                    self.most_lines += _lone_returns(chunk)
                if b"\0" in chunk:
                    return False
                decoder.decode(chunk)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return False
        return True

    def _from_disk(self) -> Iterator[bytes]:
        for number, data in enumerate(chunks(self.path, BLOCK, whole_lines=True)):
            if b"\r" in data:
                data = data.replace(b"\r\r\n", b"\n") if _lone_returns(data) else data
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            while not number and data.startswith(codecs.BOM_UTF8):
                data = data.removeprefix(codecs.BOM_UTF8)
            if data := data.rstrip(b"\x1a"):
                yield data


def _cut(content: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + BLOCK) + 1 or len(content)
        yield content[start:end]
        start = end


def _count(data: bytes, byte: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def _lone_returns(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    following = np.flatnonzero(codes[:-1] == ord("\r")) + 1
    return int(np.count_nonzero(codes[following] != ord("\n"))) + data.endswith(b"\r")
