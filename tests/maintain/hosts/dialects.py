"""The four model APIs that hosts speak: the tools in a request, and a streamed answer of text or of one call."""

import json
import secrets
from dataclasses import dataclass, field
from typing import Any

Events = list[dict[str, Any]]


@dataclass(frozen=True)
class Tool:
    name: str
    schema: dict[str, Any]
    namespace: str | None = None
    deferred: bool = False


@dataclass(frozen=True)
class Answer:
    text: str = ""
    tool: Tool | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: f"call_{secrets.token_hex(6)}")


def tools_in(listed: list[dict[str, Any]], namespace: str | None = None) -> list[Tool]:
    found = []
    for entry in listed:
        tool = entry.get("function", entry)
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            found += tools_in(inner, tool.get("name"))
        elif "name" in tool:
            schema = tool.get("parameters") or tool.get("input_schema") or tool.get("parametersJsonSchema") or {}
            found.append(Tool(tool["name"], schema, namespace, bool(tool.get("defer_loading"))))
    return found


def chat(answer: Answer, streamed: bool) -> Events:
    message: dict[str, Any] = {"role": "assistant", "content": answer.text or None}
    if answer.tool:
        function = {"name": answer.tool.name, "arguments": json.dumps(answer.arguments)}
        message["tool_calls"] = [{"index": 0, "id": answer.id, "type": "function", "function": function}]
    ending = {"index": 0, "finish_reason": "tool_calls" if answer.tool else "stop"}
    whole = {"id": answer.id, "model": "scripted", "created": 1, "object": "chat.completion" + ".chunk" * streamed}
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}}
    if not streamed:
        return [whole | usage | {"choices": [ending | {"message": message}]}]
    return [
        whole | {"choices": [{"index": 0, "delta": message}]},
        whole | usage | {"choices": [ending | {"delta": {}}]},
    ]


def responses(answer: Answer, streamed: bool) -> Events:
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer.text}]}
    if answer.tool:
        item = {"type": "function_call", "call_id": answer.id, "arguments": json.dumps(answer.arguments)}
        item |= {"name": answer.tool.name, "namespace": answer.tool.namespace}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    return [
        {"type": "response.created", "response": {"id": answer.id}},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{answer.id}"}},
        {"type": "response.completed", "response": {"id": answer.id, "usage": usage}},
    ]


def messages(answer: Answer, streamed: bool) -> Events:
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text}
    if answer.tool:
        block = {"type": "tool_use", "id": answer.id, "name": answer.tool.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{answer.id}", "type": "message", "role": "assistant", "model": "scripted", "usage": usage}
    if not streamed:
        return [message | {"content": [{"type": "text", "text": answer.text}], "stop_reason": "end_turn"}]
    return [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if answer.tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini(answer: Answer, streamed: bool) -> Events:
    part = (
        {"functionCall": {"name": answer.tool.name, "args": answer.arguments}} if answer.tool else {"text": answer.text}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 11}}]


# By the end of a request's path.
DIALECTS = {"/chat/completions": chat, "/responses": responses, "/messages": messages, "enerateContent": gemini}
