"""How tools word their results: compactly, and with stored text always inside the fence."""

import json
from collections.abc import Iterable
from typing import Any

from ...extractors.fence import wrap
from ...graph.context.items import Item

FACT_FIELDS = "id project kind text reason host validFrom validTo holds unlanded { note } movedOn { note }"
PAGE_FIELDS = "pageInfo { hasNextPage endCursor }"
_EXCERPT_CHARS = 500
# Claude Code refuses a result above 25,000 tokens.
_RESULT_BYTES = 40_000


def fenced(text: str) -> str:
    encoded = text.encode("utf-8", "replace")
    if len(encoded) <= _RESULT_BYTES:
        return wrap(text)
    kept = encoded[:_RESULT_BYTES].decode("utf-8", "ignore")
    return f"{wrap(kept)}\nCut after {len(kept):,} of {len(text):,} characters. Ask for less."


def listing(lines: Iterable[str], otherwise: str) -> str:
    return fenced("\n".join(f"- {line}" for line in lines)) or otherwise


def more(page: dict[str, Any]) -> str:
    info = page["pageInfo"]
    return f"\nThere is more: repeat with after={info['endCursor']}" if info["hasNextPage"] else ""


def as_json(value: Any) -> str:
    return fenced(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_blanks(item) for key, item in value.items() if item not in (None, [])}
    return [without_blanks(item) for item in value] if isinstance(value, list) else value


def line(text: str, *notes: str | None) -> str:
    return Item("", text if len(text) <= _EXCERPT_CHARS else text[:_EXCERPT_CHARS] + " …", notes).line


def stale_note(fact: dict[str, Any] | None) -> str | None:
    return f"STALE: {fact['movedOn']['note']}" if fact and fact.get("movedOn") else None


def branch_note(record: dict[str, Any]) -> str | None:
    return record["unlanded"]["note"] if record["unlanded"] else None


def fact_line(fact: dict[str, Any], *notes: str | None) -> str:
    text, reason = fact["text"], fact["reason"]
    return line(
        f"{text} (reason: {reason})" if reason and reason not in text else text,
        *notes,
        None if fact["holds"] else "NOT CURRENT",
        stale_note(fact),
        branch_note(fact),
        fact["kind"].lower(),
        fact["validFrom"][:10] + (f" until {fact['validTo'][:10]}" if fact["validTo"] else ""),
        fact["host"],
        "in project @user" if fact["project"] == "@user" else None,
        fact["id"],
    )


def acknowledged(done: str, receipt: dict[str, Any]) -> str:
    queued = " It is safely queued, and will be applied when the graph is back." if receipt["state"] == "QUEUED" else ""
    return f"{done} {', '.join(receipt['ids'])}.{queued}"
