"""Random changes to text, JSON and SQLite files. They know nothing of any one format."""

import ast
import contextlib
import gzip
import json
import lzma
import re
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from random import Random

import zstandard

# A pattern that is quadratic takes many seconds on this much, and a linear reader a fraction of one.
LONG_CHARS = 100_000
ODD_TEXTS = [
    *"\0\t\n\r\\/\"'`*_-#|:;,.=<>[](){}&!?@$%~^ 0a",
    *("", "\n\n", "\r\n", "    ", "\ufeff", "\u2028", "\x85", "\x1c", "\xa0", "İ", "ß", "²", "٣", "語", "😀", "\ud800"),
    *("\U000f0000", "\\u0000", "\\ud800", "..", "~nobody", "a" * 300, "9" * 30, "9" * 5_000, "-1", "1e999", "NaN"),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "0000-00-00", "2024-02-30", "1/2/2020", "10:00+99"),
    *("<!--", "-->", "```", "---\n", "- ", "> ", "**", "~~", "](", "[a](", "[[", "? ", "&a ", "*a", "!!", "%YAML 9.9"),
]
ODD_VALUES = [None, True, False, 0, -1, 1.5, 1e308, 10**400, 2**63, 99_999_999_999_999, float("nan"), float("inf")]
_NESTED = "\1nested\1"


def words_in(files: Iterable[Path]) -> list[str]:
    """The keys, marks and words that a parser's own source looks for."""
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    patterns = (re.sub(r"\\\w", " ", text) for text in texts if "|" in text)
    words = {f"{word} " for pattern in patterns for word in re.findall(r"[A-Za-z]{2,}", pattern)}
    return sorted(words | {text for text in texts if 0 < len(text) <= 40})


class Mutator:
    def __init__(self, random: Random, words: list[str], long_share: float) -> None:
        self._random, self._words = random, words
        self._may_lengthen = random.random() < long_share

    def file(self, name: str, content: bytes) -> bytes:
        for _ in range(self._random.choice((1, 1, 2, 4, 8))):
            if self._random.random() < 0.02:
                return self._damaged(content)
            if name.endswith((".db", ".sqlite")):
                content = self._database(content)
            else:
                text = content.decode("utf-8", "surrogatepass")
                text = self._json_lines(text) if ".json" in name and self._random.random() < 0.9 else self.text(text)
                content = text.encode("utf-8", "surrogatepass")
        return content

    def text(self, text: str) -> str:
        random = self._random
        start = random.choice((random.randint(0, len(text)), text.find("\n", random.randint(0, len(text))) + 1))
        end = min(start + random.choice((0, 0, 1, 3, 10, 40)), len(text))
        other = random.randint(0, len(text))
        copied = text[other : other + random.choice((2, 8, 30, 200))]
        if self._may_lengthen:
            self._may_lengthen = False
            unit = random.choice((text[start:end], copied, self._word(), self._word() + self._word())) or " "
            return text[:start] + unit * (LONG_CHARS // len(unit)) + random.choice((text[start:], text[end:], "!"))
        return text[:start] + random.choice(("", copied, self._word(), self._word() + self._word())) + text[end:]

    def _word(self) -> str:
        return self._random.choice(self._random.choice((ODD_TEXTS, self._words)))

    def _damaged(self, content: bytes) -> bytes:
        random = self._random
        pack = random.choice(
            (bytes, bytes, lambda data: gzip.compress(data, mtime=0), lzma.compress, zstandard.compress)
        )
        content = pack(content)
        at = random.randint(0, len(content))
        return content[:at] + random.choice((b"", content[at:], random.randbytes(2) + content[at + 2 :]))

    def _json_lines(self, text: str) -> str:
        try:
            records = [json.loads(line) for line in text.split("\n") if line]
        except (ValueError, RecursionError):
            return self.text(text)
        self._change(records)
        depth = self._random.choice((20, 400, 900, 5_000))
        with contextlib.suppress(RecursionError):
            text = "".join(json.dumps(record) + "\n" for record in records)
        return text.replace(json.dumps(_NESTED), "[" * depth + "]" * depth)

    def _change(self, root: list) -> None:
        random, holders = self._random, [root]
        for holder in holders:
            values = holder.values() if isinstance(holder, dict) else holder
            holders += [value for value in values if isinstance(value, dict | list)] if len(holders) < 500 else []
        holder = random.choice(holders)
        keys = list(holder) if isinstance(holder, dict) else list(range(len(holder)))
        key, way = random.choice(keys or [None]), random.random()
        if key is None or way < 0.25:
            if isinstance(holder, dict):
                holder[random.choice(self._words)] = self._value(None, holders)
            else:
                times = LONG_CHARS // 200 if self._may_lengthen and keys else 1
                self._may_lengthen = False
                holder += [holder[key] if keys else self._value(None, holders)] * times
        elif way < 0.35:
            del holder[key]
        else:
            holder[key] = self._value(holder[key], holders)

    def _value(self, value: object, holders: list) -> object:
        random = self._random
        if isinstance(value, str) and (self._may_lengthen or random.random() < 0.5):
            return self._json_lines(value).strip() if value.startswith(("{", "[")) else self.text(value)
        holder = random.choice(holders)
        plain = [each for each in (holder.values() if isinstance(holder, dict) else holder) if isinstance(each, str)]
        odd = random.choice((random.choice(ODD_VALUES), self._word(), random.choice(plain or [_NESTED])))
        return random.choice((odd, odd, odd, [odd], {self._word(): odd}, [{self._word(): odd}], [], {}, _NESTED))

    def _database(self, content: bytes) -> bytes:
        random = self._random
        with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            database.deserialize(content)
            table = random.choice([name for (name,) in database.execute("SELECT name FROM sqlite_master")])
            rows = database.execute(f"SELECT rowid, * FROM {table}")
            columns, cells = [column[0] for column in rows.description], rows.fetchall()
            row, place = random.choice(cells), random.randrange(1, len(columns))
            value = random.choice((b"\xff\0", *[self._value(row[place], [list(row)])] * 9))
            value = json.dumps(value) if isinstance(value, list | dict) else value
            with contextlib.suppress(sqlite3.Error, OverflowError, UnicodeError):
                if random.random() < 0.05:
                    database.execute(f"ALTER TABLE {table} DROP COLUMN {columns[place]}")
                else:
                    database.execute(f"UPDATE {table} SET {columns[place]} = ? WHERE rowid = ?", (value, row[0]))
            return database.serialize()
