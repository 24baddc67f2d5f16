"""Event bodies are a stored format: what an earlier release queued must fit today's declarations."""

import dataclasses
import json
import sqlite3
from contextlib import closing
from enum import Enum
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest

from everwhen.graph.apply.handlers.table import HANDLERS
from everwhen.schema.bodies import BesideDraft

OUTBOXES = sorted((Path(__file__).parents[2] / "formats").glob("*/outbox.sqlite"))


def fits(value, kind) -> bool:
    shape, parts = get_origin(kind), get_args(kind)
    if is_typeddict(kind) or dataclasses.is_dataclass(kind):
        declared = get_type_hints(kind) | ({} if is_typeddict(kind) else get_type_hints(BesideDraft))
        known = required(kind) <= value.keys() <= declared.keys()
        return known and all(fits(each, declared[name]) for name, each in value.items())
    if shape is UnionType:
        return any(fits(value, part) for part in parts)
    if shape is Literal:
        return value in parts
    if shape in (list, tuple):
        if not isinstance(value, list):
            return False
        items = parts[:1] * len(value) if shape is list or ... in parts else parts
        return len(items) == len(value) and all(map(fits, value, items))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return value in list(kind)
    return kind is Any or isinstance(value, int | float if kind is float else shape or kind)


def required(kind) -> set[str]:
    if is_typeddict(kind):
        return set(kind.__required_keys__)
    return {field.name for field in dataclasses.fields(kind) if field.default is dataclasses.MISSING}


def stored_bodies(outbox: Path) -> list[tuple[str, dict]]:
    """A forgotten event has lost its body."""
    with closing(sqlite3.connect(f"{outbox.as_uri()}?immutable=1", uri=True)) as sql:
        events = [(kind, json.loads(body)) for kind, body in sql.execute("SELECT kind, body FROM events")]
    return [(kind, body) for kind, body in events if body]


def test_every_kind_declares_its_body():
    bodies = {kind: handler.body for kind, handler in HANDLERS.items()}
    assert [kind for kind, body in bodies.items() if not (is_typeddict(body) or dataclasses.is_dataclass(body))] == []


def test_the_bodies_in_recorded_outboxes_fit():
    stored = [each for outbox in OUTBOXES for each in stored_bodies(outbox)]
    assert len({kind for kind, _ in stored}) >= 7
    assert [(kind, body) for kind, body in stored if not fits(body, HANDLERS[kind].body)] == []


@pytest.mark.parametrize("body", [{"at": 1}, {"id": "fact_1", "at": "today"}, {"id": "fact_1", "when": 1}])
def test_a_missing_mistyped_or_unknown_field_does_not_fit(body):
    assert not fits(body, HANDLERS["end_fact"].body)
