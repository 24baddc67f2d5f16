"""Every GraphQL document that one of our own clients can send is valid, also on paths that no other test takes."""

import ast
import importlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import graphql
import pytest

from everwhen.api.graphql.schema import schema

API = Path(__file__).parents[3] / "api"
SCHEMA = graphql.build_schema(schema.as_str())
OPENING = re.compile(r"\s*(#.*\s+)*((query|mutation|subscription)( \w+)? ?[({]|\{\{?\s+\w+\s*[({])")
SCRIPT_STRING = r'"(?:[^"\\\n]|\\.)*"|`[^`]*`'
# Values for what a template is given only when it runs. A template is checked with each set that fills it.
SAMPLES = [
    {"mutation": "observe", "argument": "observations", "input_type": "ObservationInput"},
    {"mutation": "remember", "argument": "facts", "input_type": "FactInput"},
    {"names": ["graphUp"]},
    {"explain": True},
    {"of_session": "fullText", "of_document": "text", "details": ""},
]
SCRIPT_SAMPLES = dict.fromkeys(("project", "name", "validAt", "since"), '"2026-03-01"')
SCRIPT_SAMPLES |= {"side": "before"}


def faults(document: str) -> list[str]:
    try:
        return [error.message for error in graphql.validate(SCHEMA, graphql.parse(document))]
    except graphql.GraphQLSyntaxError as error:
        return [error.message]


def values_of(node: ast.expr, names: dict) -> list[str]:
    values = []
    for sample in SAMPLES:
        try:
            values.append(eval(ast.unparse(node), sample | names))
        except NameError as error:
            missing = error
    assert values, f"{missing} in {ast.unparse(node)}. Add a value to SAMPLES."
    return values


def opens_a_document(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=str(text)):
            return bool(OPENING.match(text))
        case ast.JoinedStr(values=[first, *_]) | ast.BinOp(left=first):
            return opens_a_document(first)
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            return opens_a_document(template)
    return False


def python_documents(source: str, names: dict) -> set[str]:
    """A named template counts as what `format` or `%` makes of it."""
    found, templates = set(), set()

    def visit(node: ast.AST) -> None:
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(name), attr="format")) | ast.BinOp(ast.Name(name)) if (
                isinstance(names.get(name), str) and OPENING.match(names[name])
            ):
                templates.add(names[name])
                found.update(values_of(node, names))
            case ast.expr() if opens_a_document(node):
                found.update(values_of(node, names))
            case _:
                for child in ast.iter_child_nodes(node):
                    visit(child)

    visit(ast.parse(source))
    return found - templates


def script_documents(source: str, shared: str = "") -> set[str]:
    constants = dict(re.findall(rf"const ([A-Z_]+) =\s+({SCRIPT_STRING}|\d+);", shared + source))

    def filled(literal: str) -> str:
        return re.sub(r"\$\{(\w+)[^}]*\}", lambda hole: value(hole[1]), literal.strip('"`'))

    def value(name: str) -> str:
        return filled(constants[name]) if name in constants else SCRIPT_SAMPLES[name]

    # Looking ahead from every quote, so that one in a comment or a pattern cannot hide what follows it.
    return {filled(each) for each in re.findall(f"(?=({SCRIPT_STRING}))", source) if OPENING.match(each[1:])}


@cache
def names_in(path: Path) -> dict:
    return vars(importlib.import_module(".".join(("everwhen.api", *path.relative_to(API).with_suffix("").parts))))


def clients() -> Iterator[Path]:
    for path in sorted(API.rglob("*")):
        if path.suffix in (".py", ".js") and API / "graphql" not in path.parents and not path.name.startswith("__"):
            yield path


@cache
def documents() -> dict[Path, set[str]]:
    shared = "".join((API / "web" / name).read_text(encoding="utf-8") for name in ("records.js", "api.js"))
    return {
        path: python_documents(source, names_in(path)) if path.suffix == ".py" else script_documents(source, shared)
        for path in clients()
        for source in [path.read_text(encoding="utf-8")]
    }


def test_every_document_is_valid():
    found = [
        (str(path.relative_to(API)), fault, document)
        for path, own in documents().items()
        for document in own
        for fault in faults(document)
    ]
    assert found == []


def test_each_kind_of_client_has_documents():
    rooms = {path.relative_to(API).parts[0] for path, own in documents().items() if own}
    assert rooms >= {"cli", "client.py", "hooks", "http", "importing", "mcp", "web"}


def test_no_variable_or_field_of_the_roots_is_written_outside_the_documents_that_were_found():
    """By another method than the one that finds them: the bare text of each file."""
    roots = "|".join(name for root in (SCHEMA.query_type, SCHEMA.mutation_type) for name in root.fields)
    marks = re.compile(rf"\$\w+: \[?[A-Z]\w+|\b(?:{roots})\(\w+: \$|(?<=[\"`]\{{ )(?:{roots}) \{{")
    everything = "\n".join(document for own in documents().values() for document in own)
    for path, own in documents().items():
        source = path.read_text(encoding="utf-8").replace('{"query": "{', "")  # An example in an error's message.
        for mark in set(marks.findall(source)):
            assert mark in "\n".join(own), (path, mark)
        # Two documents may have the same marks, so they are counted too.
        declarations = re.findall(r"\b(?:query|mutation|subscription)\(\$.*", source)
        assert len(set(declarations)) <= len(own), path
    assert len(marks.findall(everything)) > 500


def test_whatever_constant_is_sent_was_found():
    everything = set().union(*documents().values())
    sent = []
    for path in (path for path in documents() if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=ast.Attribute(attr="execute" | "ask"), args=[ast.Name(name), *_]):
                    sent.append(names_in(path).get(name))
                case ast.Call(func=ast.Attribute(attr="execute" | "ask"), args=[ast.Constant(text), *_]):
                    sent.append(text)
    queries = {text for text in sent if isinstance(text, str) and not re.match(r"\s*[A-Z]{4,}", text)}  # Not SQL.
    assert len(queries) > 50
    assert queries - everything == set()


@pytest.mark.parametrize(
    "found",
    [
        lambda: python_documents('client.execute("{ status { graphDown } }")', {}),
        lambda: python_documents('A = f"query {{ status {{ {FIELDS} }} }}"', {"FIELDS": "graphDown"}),
        lambda: python_documents('A.format("graphDown")', {"A": "{{ status {{ {} }} }}"}),
        lambda: python_documents('"mutation($id: ID!) { pin(id: $id)" + " { state } }"', {}),
        lambda: python_documents('"query($project: Int!) { brief(project: $project) { text } }"', {}),
        lambda: python_documents('"{ status { graphUp }"', {}),
        lambda: script_documents('const OWN = "graphDown";\nask(`{ status { ${OWN} } }`);'),
    ],
)
def test_a_faulty_document_is_found_and_refused(found):
    (document,) = found()
    assert faults(document)
