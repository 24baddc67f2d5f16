"""A model behind an OpenAI-compatible address."""

import json
import time
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ...schema.settings import Llm
from ..loopback import http_client
from .model import LARGEST_ANSWER_BYTES, ModelDown, UnusableAnswer, explained

# These are about the one request. Any other status is about the endpoint.
_REFUSALS = (400, 413, 422)
_LONGEST_PAUSE_SECONDS = 86_400


def complete(settings: Llm, instructions: str, material: str) -> str:
    # No `response_format`: servers disagree on which they take, and the answer is searched for its JSON anyway.
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
    response, body = _post(settings, {"model": settings.model, "messages": messages})
    if response.status_code != httpx.codes.OK:
        failure = UnusableAnswer if response.status_code in _REFUSALS else ModelDown
        problem = f"it answered with status {response.status_code}"
        raise failure(explained(problem, complaint_in(body, settings.api_key)), _pause_asked_for(response))
    try:
        return str(json.loads(body)["choices"][0]["message"]["content"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UnusableAnswer(explained("its answer held no message", complaint_in(body, settings.api_key))) from None


def complaint_in(body: bytes, api_key: str) -> str:
    """The message of an error. Servers nest it in several ways, and some repeat the key that they refuse."""
    said: Any = body.decode("utf-8", "replace")
    try:
        inner = json.loads(said)
    except (ValueError, RecursionError):
        inner = None
    while inner:
        said, listed = inner, inner[0] if isinstance(inner, list) else None
        inner = (inner.get("error") or inner.get("message")) if isinstance(inner, dict) else listed
    return str(said).replace(api_key, "…") if api_key else str(said)


def _post(settings: Llm, request: dict[str, Any]) -> tuple[httpx.Response, bytes]:
    url = f"{settings.url.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
    headers = {"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}
    deadline, body = time.monotonic() + settings.timeout_seconds, b""
    try:
        with (
            http_client(url) as client,
            client.stream("POST", url, json=request, headers=headers, timeout=settings.timeout_seconds) as response,
        ):
            for piece in response.iter_bytes():
                body += piece
                if len(body) > LARGEST_ANSWER_BYTES or time.monotonic() > deadline:
                    raise UnusableAnswer("its answer did not end")
    except httpx.ReadTimeout:
        raise UnusableAnswer(f"it gave no answer within {settings.timeout_seconds:g} seconds") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ModelDown(f"it cannot be reached ({type(error).__name__})") from None
    return response, body


def _pause_asked_for(response: httpx.Response) -> float:
    """`Retry-After` is a number of seconds or a date."""
    asked = response.headers.get("Retry-After", "")
    try:
        seconds = int(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_PAUSE_SECONDS)
