"""A file or folder offered for import. Compression is told from the content and undone on reading."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import zstandard

from ...schema import limits
from ...schema.errors import BadInput
from .decoding import decoded
from .sizes import Expanding, TooLarge

HEAD_BYTES = 256 * 1024
# What reading a damaged, unreadable, oversize or endlessly nested file raises.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError, sqlite3.Error)
READ_ERRORS = (*_DAMAGE, TooLarge, RecursionError)
_HEAD_RECORDS = 50
_PIECE_BYTES = 1 << 20

_COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: io.BufferedReader(
        cast(io.RawIOBase, zstandard.ZstdDecompressor().stream_reader(path.open("rb"), read_across_frames=True))
    ),
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}

OnBadLine = Callable[[str, int], None]


class Source:
    """`named` is true for a path that the user gave, and false for one found inside a folder."""

    def __init__(self, path: Path | str, named: bool = True) -> None:
        self.path = Path(path)
        self.named = named
        self.is_folder = self.path.is_dir()
        # Why `json_lines` stopped short of the end, as in a cut archive. What came before that is good.
        self.damage: str | None = None

    def __repr__(self) -> str:
        return f"Source({str(self.path)!r})"

    @property
    def name(self) -> str:
        """The file's name without a compression suffix."""
        return self.path.stem if self.path.suffix.lower() in _COMPRESSED_SUFFIXES else self.path.name

    @property
    def suffix(self) -> str:
        """In lower case: `.jsonl` for `a.JSONL.gz`."""
        return Path(self.name).suffix.lower()

    def open(self) -> IO[bytes]:
        if not self._opener:
            return self.path.open("rb")
        return io.BufferedReader(Expanding(self._opener(self.path), self.path.stat().st_size))

    def check_expansion(self) -> None:
        """Raises `TooLarge` before any of it has been taken. Damage is left for the reader to meet."""
        if self._opener:
            with contextlib.suppress(*_DAMAGE), self.open() as file:
                while file.read(_PIECE_BYTES):
                    pass

    @cached_property
    def head_bytes(self) -> bytes:
        """The start of the content; empty for a folder."""
        if self.is_folder:
            return b""
        head = b""
        with self.open() as file, contextlib.suppress(EOFError):  # A cut archive still tells what it is.
            while len(head) < HEAD_BYTES and (piece := cast(io.BufferedReader, file).read1(HEAD_BYTES)):
                head += piece
        return head[:HEAD_BYTES]

    @cached_property
    def head(self) -> str:
        """The start of the content as text, for detection."""
        return self.head_bytes.decode(self._json_encoding, "replace")

    @cached_property
    def head_records(self) -> list[dict[str, Any]]:
        """The JSON objects on the first 50 lines, for detection. A line is read whole, however long."""
        if not any(line.lstrip().startswith("{") for line in self.head.split("\n", 5)[:5]):
            return []
        found = []
        with contextlib.suppress(*READ_ERRORS), contextlib.closing(self._lines()) as lines:
            for line in islice(lines, _HEAD_RECORDS):
                if (record := _object_in(line)) is not None:
                    found.append(record)
        return found

    @property
    def is_sqlite(self) -> bool:
        return self.head_bytes.startswith(b"SQLite format 3\x00")

    @cached_property
    def tables(self) -> frozenset[str]:
        """The names of the tables, if it is a SQLite file."""
        if not self.is_sqlite:
            return frozenset()
        with self.database() as database:
            return frozenset(row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'"))

    def text(self, most_bytes: int = limits.WHOLE_FILE_BYTES) -> str:
        """The whole content, in whichever encoding it was saved, with `\\n` for line ends."""
        with self.open() as file:
            content = bytearray()
            while piece := file.read(_PIECE_BYTES):
                content += piece
                if len(content) > most_bytes:
                    raise TooLarge("It holds", most_bytes)
        return decoded(bytes(content))

    def json(self) -> Any:
        """The whole content as one JSON value."""
        try:
            return json.loads(self.text(), strict=False)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"It is not valid JSON: {error}.") from None

    def json_lines(self, on_bad_line: OnBadLine) -> Iterator[tuple[int, dict[str, Any]]]:
        """Line numbers and objects. Any other line that is not blank goes to `on_bad_line(reason, number)`."""
        try:
            for number, line in enumerate(self._lines(), 1):
                if line.isspace():
                    continue
                if (record := _object_in(line)) is not None:
                    yield number, record
                else:
                    on_bad_line("not a JSON object", number)
        except READ_ERRORS as error:
            self.damage = str(error)

    @contextlib.contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """Read-only, with rows by column name. Another program may be writing to it."""
        with contextlib.ExitStack() as stack:
            path = self.path
            if self._opener:
                path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "unpacked.sqlite"
                with self.open() as packed, path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            # Without a log beside it nobody is writing, and `immutable` keeps SQLite from making one.
            mode = "mode=ro" if any(Path(f"{path}-{log}").exists() for log in ("wal", "journal")) else "immutable=1"
            connection = sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True, timeout=10)
            stack.callback(connection.close)
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            try:
                yield connection
            except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema, which need not be text.
                raise sqlite3.DatabaseError("its schema is damaged") from error

    def release(self) -> None:
        """Drop what was read for detection, so that a plan of many files stays small."""
        for name in ("head_bytes", "head", "head_records"):
            self.__dict__.pop(name, None)

    @cached_property
    def _opener(self) -> Callable[[Path], Any] | None:
        with self.path.open("rb") as file:
            start = file.read(10)
        return next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), None)

    @cached_property
    def _json_encoding(self) -> str:
        return json.detect_encoding(self.head_bytes[:4])

    def _lines(self) -> Generator[str, None, None]:
        with io.TextIOWrapper(self.open(), self._json_encoding, "replace") as file:
            for line in iter(partial(file.readline, limits.WHOLE_FILE_BYTES + 1), ""):
                if len(line) > limits.WHOLE_FILE_BYTES:
                    raise TooLarge("One of its lines holds", limits.WHOLE_FILE_BYTES)
                yield line


def _object_in(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
