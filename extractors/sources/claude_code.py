"""Claude Code's session files: `projects/<folder>/<session>.jsonl`, and those of its subagents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .claude_forks import inherited_records
from .entries import NOTICE, PROMPT, REPLY, SOME_SUBAGENT, SUMMARY, TOOL, Entry
from .notices import element
from .rewinds import Tree
from .source import OnBadLine, Source
from .transcript import Result, instant, with_results
from .values import object_at, objects_at, output_text, said_in, text_at

_BOOKKEEPING = {"summary": "leafUuid", "file-history-snapshot": "messageId", "queue-operation": "sessionId"}
_REFUSALS = ("The user doesn't want to ", "[Request interrupted by user")


def detect(source: Source) -> bool:
    return any(
        ("sessionId" in record and "type" in record and ("uuid" in record or "message" in record))
        or (text_at(record, "type") in ("user", "assistant") and "uuid" in record and "message" in record)
        or _BOOKKEEPING.get(text_at(record, "type")) in record
        for record in source.head_records
    )


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    return with_results(_items(source, on_bad_line))


def _items(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry | Result]:
    inherited = inherited_records(source)
    seen: set[str] = set()
    tree = Tree()
    for line, record in source.json_lines(on_bad_line):
        uuid = text_at(record, "uuid")
        if uuid in seen:
            continue
        if uuid:
            seen.add(uuid)
        session = text_at(object_at(record, "forkedFrom"), "sessionId") or inherited.get(uuid)
        base = Entry(
            NOTICE,
            session=session or text_at(record, "sessionId") or Path(source.name).stem,
            agent=(text_at(record, "agentId") or SOME_SUBAGENT) if record.get("isSidechain") else "",
            at=instant(record.get("timestamp")),
            cwd=text_at(record, "cwd"),
            branch=text_at(record, "gitBranch").removeprefix("HEAD"),
            line=line,
        )
        parent = text_at(record, "parentUuid", "logicalParentUuid") or f"start of {base.session}"
        is_message = record.get("type") in ("user", "assistant") and not record.get("isMeta")
        tree.add("" if base.agent else uuid, parent, is_message, _from_record(record, base))
    return tree.items()


def _from_record(record: dict[str, Any], base: Entry) -> Iterator[Entry | Result]:
    if record.get("type") == "user":
        yield from _from_user(record, base)
    elif record.get("type") == "assistant":
        yield from _from_assistant(record, base)
    elif (attachment := object_at(record, "attachment")).get("type") == "queued_command":
        is_prompt = _is_human(attachment) and attachment.get("commandMode", "prompt") == "prompt"
        yield base.but(kind=PROMPT if is_prompt else NOTICE, text=said_in(attachment.get("prompt")))


def _from_user(record: dict[str, Any], base: Entry) -> Iterator[Entry | Result]:
    message = object_at(record, "message")
    results = [block for block in objects_at(message, "content") if block.get("type") == "tool_result"]
    for block in results:
        yield from _from_result(block, object_at(record, "toolUseResult"), base)
    text = said_in(message.get("content"))
    if record.get("isCompactSummary"):
        yield base.but(kind=SUMMARY, text=text)
    elif text.startswith("<bash-input>"):
        yield base.but(kind=TOOL, tool="Bash", tool_input={"command": element(text, "bash-input")})
    elif text:
        # "Warmup" is how the host primes a subagent's cache.
        is_prompt = _is_human(record) and not (base.agent and text == "Warmup")
        yield base.but(kind=PROMPT if is_prompt else NOTICE, text=text)


def _from_result(block: dict[str, Any], details: dict[str, Any], base: Entry) -> Iterator[Entry | Result]:
    output = output_text(block.get("content"))
    refused = bool(block.get("is_error")) and output.startswith(_REFUSALS)
    yield Result(text_at(block, "tool_use_id"), output, bool(block.get("is_error")), refused)
    if refused and (instruction := output.partition("the user said:\n")[2]):
        yield base.but(kind=PROMPT, text=instruction.partition("\n\nNote: The user's next message")[0])
    # The same report ends the subagent's own file, which may be gone.
    if (agent := text_at(details, "agentId")) and (report := said_in(details.get("content"))):
        yield base.but(kind=REPLY, text=report, agent=agent)


def _from_assistant(record: dict[str, Any], base: Entry) -> Iterator[Entry]:
    message = object_at(record, "message")
    if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        yield base
    else:
        yield from from_assistant_message(message, base)


def from_assistant_message(message: dict[str, Any], base: Entry) -> Iterator[Entry]:
    """A message in the form of Anthropic's API."""
    if (text := said_in(message.get("content"))).strip():
        yield base.but(kind=REPLY, text=text)
    for block in objects_at(message, "content"):
        if block.get("type") == "tool_use":
            name, call_id = text_at(block, "name"), text_at(block, "id")
            yield base.but(kind=TOOL, tool=name, tool_input=block.get("input"), call_id=call_id)


def _is_human(record: dict[str, Any]) -> bool:
    origin = object_at(record, "origin").get("kind", "human")
    return origin == "human" and not record.get("isMeta") and not record.get("teamName")
