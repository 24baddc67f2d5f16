"""The tool list stays within what every host and model accepts, and loose arguments are read."""

import json
import re

import anyio
import pytest
from mcp import Client

from everwhen.api.hosts.tools import ALLOWED
from everwhen.api.mcp.arguments import read_arguments
from everwhen.api.mcp.server import INSTRUCTIONS, TOOLS, build_server, mend_json
from everwhen.extractors.sources.tool_calls import OUR_TOOLS
from everwhen.schema.errors import BadInput

# Real tokenizers take about four characters of these schemas to a token.
MOST_CHARS = 2_500 * 3.2


@pytest.fixture(scope="module")
def listed():
    def never_connect(context):
        raise AssertionError("Listing tools must not need the daemon.")

    async def ask():
        async with Client(build_server(never_connect)) as client:
            return (await client.list_tools()).tools

    return [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in anyio.run(ask)]


def test_there_are_a_dozen_smTOOLS_at_most(listed):
    assert {"remember", "recall", "forget"} <= {tool["name"] for tool in listed} and len(listed) <= 12
    for_the_model = [{key: value for key, value in tool.items() if key != "_meta"} for tool in listed]
    assert len(json.dumps(for_the_model, separators=(",", ":"))) < MOST_CHARS
    assert len(INSTRUCTIONS) <= 512


def test_the_main_tools_are_not_deferred_and_none_that_erases_is_allowed(listed):
    loaded = [tool["name"] for tool in listed if tool["_meta"]["anthropic/alwaysLoad"]]
    assert loaded == ["context", "get", "recall", "remember"]
    assert set(ALLOWED) == {name for name, tool in TOOLS.items() if tool.effect == "reads"} | {"remember"}


def test_every_schema_is_in_the_safe_subset_and_annotated(listed):
    for tool in listed:
        schema = tool["inputSchema"]
        assert re.fullmatch(r"[a-z_]{1,20}", tool["name"]) and "outputSchema" not in tool
        assert schema["type"] == "object" and schema.keys() <= {"type", "properties", "required"}
        assert set(schema.get("required", ())) <= schema["properties"].keys()
        for shape in schema["properties"].values():
            assert shape.keys() <= {"type", "description", "enum", "items"}
            assert shape["type"] in ("string", "integer", "number", "boolean") or shape["items"]["type"] == "string"
        hints = tool["annotations"]
        assert hints["openWorldHint"] is False and (hints["readOnlyHint"] or "destructiveHint" in hints)


def test_capture_knows_every_tool_as_ours():
    assert set(TOOLS) <= set(OUR_TOOLS)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"kinds": "decision"}, {"kinds": ["DECISION"]}),
        ({"kinds": "Decisions, rules"}, {"kinds": ["DECISION", "RULE"]}),
        ({"kind": '["rule"]'}, {"kinds": ["RULE"]}),
        ({"limit": "3", "query": 404}, {"limit": 3, "query": "404"}),
        ({"limit": 3.0, "validAt": "2026-03-01"}, {"limit": 3, "valid_at": "2026-03-01"}),
        ({"query": "[x]", "kinds": [], "since": "", "until": None}, {"query": "[x]"}),
        ({"kinds": "[]"}, {}),
    ],
)
def test_a_loose_form_with_one_meaning_is_accepted(given, read):
    assert read_arguments(TOOLS["recall"].parameters, given) == read


@pytest.mark.parametrize(
    ("tool", "given", "message"),
    [
        ("recall", {"limit": "many"}, "whole number"),
        ("recall", {"limit": True}, "whole number"),
        ("recall", {"limit": 2.5}, "whole number"),
        ("recall", {"limit": "nan"}, "whole number"),
        ("recall", {"kinds": ["opinion"]}, "Choose from: FACT"),
        ("recall", {"kind": "rule", "kinds": "fact"}, "twice"),
        ("remember", {"text": "x", "expires": "2027-01-01"}, "no argument `expires`"),
        ("remember", {"text": "x", "exclusive": "perhaps"}, "true or false"),
        ("remember", {"text": " "}, "`text` is required"),
        ("forget", {"id": ["a", "b"]}, "must be text"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(tool, given, message):
    with pytest.raises(BadInput, match=message):
        read_arguments(TOOLS[tool].parameters, given)


def test_only_half_characters_are_mended():
    assert json.loads(mend_json(r'"\ud83d \ud83c\udf89 \\ud83d \uDE00"')) == "\ufffd 🎉 \\ud83d \ufffd"
