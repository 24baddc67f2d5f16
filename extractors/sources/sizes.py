"""Bounds on what is read from a file, so that a small archive cannot fill the memory or the disk."""

import io
from typing import IO, Any

from ...schema import limits
from ...schema.errors import LimitExceeded


class TooLarge(LimitExceeded):
    """A file that was only found is skipped for this, and one that was named fails."""

    def __init__(self, what: str, limit_bytes: int) -> None:
        super().__init__(f"{what} more than {limit_bytes // 1_000_000:,} MB, which is the limit")


def most_expanded(packed_bytes: int) -> int:
    return max(limits.EXPANDED_BYTES, limits.EXPANSION * packed_bytes)


class Expanding(io.RawIOBase):
    """What a decompressor gives, up to the limit for an archive of that size."""

    def __init__(self, unpacked: IO[bytes], packed_bytes: int) -> None:
        self._unpacked: Any = unpacked
        self._left = self._limit = most_expanded(packed_bytes)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # Unlike `read`, this hands over what precedes the damage in a cut archive.
        piece = self._unpacked.read1(len(buffer))
        self._left -= len(piece)
        if self._left < 0:
            raise TooLarge("It expands to", self._limit)
        buffer[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        self._unpacked.close()
        super().close()
