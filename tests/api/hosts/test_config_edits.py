"""The editors change what they are asked to and keep every other byte."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.api.hosts.install.document import Document, taken_back
from everwhen.api.hosts.install.formats.base import Unreadable
from everwhen.api.hosts.install.formats.json_format import JSON, JSON5
from everwhen.api.hosts.install.formats.toml_format import TOML
from everwhen.api.hosts.install.formats.yaml_format import YAML

SERVER = {"command": 'C:\\Program Files\\é "x"', "args": ["mcp", "no"], "env": {"A": "1"}}
HOOK = {"command": "'/a b/hook' x: #y", "timeout": 10}

JSON5_TEXTS = [
    '{\n  "servers": {\n    "a": 1\n  },\n  "hooks": [\n    1\n  ]\n}\n',
    '{\r\n\t"servers": {\r\n\t\t"a": 1\r\n\t},\r\n\t"hooks": []\r\n}',
    '\ufeff{"servers":{"a":"}"},"hooks":[{"b":[]}]}',
    '// top\n{\n    "servers": { // why\n        "a": "http://x" // beside a\n    },\n'
    '    "hooks": [ /* none */\n    ],\n}\n',
    "{\n  servers: {\n    a: 'it\\'s', /* one */\n  },\n  n: [0x1F, .5, +1, NaN, Infinity],\n  hooks: [1,],\n}",
    '{"servers": {"old": 1}, "servers": {}, "hooks": [], "text": "\\ud83c\\udf89 \\ud83d"}',
]
YAML_TEXTS = [
    "# top\nmodel: x  # beside\n\nservers:\n    a:\n        command: 'y'\n\n"
    "# about hooks\nhooks:\n- one\n- two: 2\n\nz: 1\n",
    "servers: {}  # none\nhooks: []\n",
    "servers: {a: 1}\nhooks: [1, 2]",
    "---\nservers:\n  a: |\n    text\n    # not a comment\n\nhooks:\n  -   a: 1\n      b:\n",
    "base: &base {x: 1}\nservers:\n  a: *base\nhooks:\n  - 1\n",
    "servers:\r\n  a: 1\r\nhooks:\r\n  - 1\r\n",
]
TOML_TEXTS = [
    "",
    "# top\nmodel = \"x\"   # beside\n\n[servers.a]\ncommand = 'y'\n\n# about z\n[z]\nn = 1\n",
    'model = "x"',
    "[servers]\na = { command = 'y' }\r\n",
    "servers = { a = { command = 'y' } }\n",
    "servers.a.command = 'y'\n",
]


@pytest.mark.parametrize(("format", "text"), [(JSON5, t) for t in JSON5_TEXTS] + [(YAML, t) for t in YAML_TEXTS])
def test_adding_and_then_removing_restores_the_text(format, text):
    document = Document(text, format)
    position = len(document.get(("hooks",)))
    document.put(("servers", "everwhen"), SERVER)
    document.append(("hooks",), HOOK)

    reread = Document(document.text, format)
    assert (reread.get(("servers", "everwhen")), reread.get(("hooks", position))) == (SERVER, HOOK)
    assert taken_back(document.text, document.splices) == text
    reread.remove(("hooks", position))
    reread.remove(("servers", "everwhen"))
    assert reread.text == text


@pytest.mark.parametrize("text", TOML_TEXTS)
def test_a_toml_table_is_added_and_removed_whatever_form_its_parent_has(text):
    document = Document(text, TOML)
    document.put(("servers", "everwhen"), SERVER)

    assert tomllib.loads(document.text)["servers"]["everwhen"] == SERVER
    assert taken_back(document.text, document.splices) == text
    document.remove(("servers", "everwhen"))
    assert "".join(document.text.split()) == "".join(text.split())


def test_removing_a_toml_table_keeps_the_comment_on_the_next_one():
    text = '[servers.everwhen]\nargs = [\n  "mcp",\n]\n[servers.everwhen.env]\nA = "1"\n\n# mine\n[z]\nn = 1\n'
    document = Document(text, TOML)
    document.remove(("servers", "everwhen"))
    assert document.text == "\n# mine\n[z]\nn = 1\n"


@pytest.mark.parametrize(
    ("format", "text"),
    [
        (JSON, ""),
        (JSON, "{}"),
        (JSON5, "// only this"),
        (YAML, ""),
        (YAML, "# c"),
        (YAML, "servers:\nz: 1\n"),
        (YAML, "{}\n"),
    ],
)
def test_missing_and_null_containers_are_made(format, text):
    document = Document(text, format)
    document.put(("servers", "everwhen"), SERVER)
    document.append(("hooks", "start"), HOOK)
    assert Document(document.text, format).get(("hooks",)) == {"start": [HOOK]}
    assert taken_back(document.text, document.splices) == text


def test_a_new_entry_follows_the_layout_of_the_file():
    document = Document('{\r\n\t"a": 1 // one\r\n}\r\n', JSON5)
    document.put(("b", "c"), 2)
    assert document.text == '{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n'


@pytest.mark.parametrize(
    ("format", "text", "cause"),
    [
        (JSON, '{\n"a": 1,\n}', "not valid JSON at line"),
        (JSON5, '{"a": 1\n"b": 2}', "line 2, column 1"),
        (JSON5, "[]", "not a mapping"),
        (JSON5, "[" * 5000, "too deeply"),
        (JSON5, '{"servers": []}', "servers is not a mapping"),
        (TOML, "a = ", "not valid TOML"),
        (YAML, "a: [\n", "not valid YAML at line 2"),
        (YAML, "servers: &s\n  a: 1\nother: *s\n", "cannot be edited safely"),
    ],
)
def test_what_cannot_be_edited_safely_is_refused_with_its_cause(format, text, cause):
    with pytest.raises(Unreadable, match=cause):
        Document(text, format).put(("servers", "everwhen"), SERVER)


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=75, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.text(max_size=4), _VALUES, max_size=4), st.sampled_from([None, 0, 2, "\t"]), st.booleans())
def test_any_json_agrees_with_the_standard_parser_after_an_edit(data, indent, ascii_only):
    text = json.dumps(data, indent=indent, ensure_ascii=ascii_only)
    document = Document(text, JSON)
    document.put(("everwhen",), SERVER)
    assert json.loads(document.text) == {**data, "everwhen": SERVER}
    document.remove(("everwhen",))
    assert document.text == text
