"""Where a conversation stopped: the last exchange's request, its outcome, and what was left open."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...schema.forgotten import MARK
from ...schema.kinds import Role
from ..exchanges.words import proposes, subject_terms
from .calls import Turn
from .salience import telling_terms
from .session import Line, open_ends
from .settled import settled_sentences
from .standalone import stands_alone, tells_git_state
from .wording import shortened

# Shorter turns are "ok, go on" and "Done".
_LEAST_CHARS = 20
_MOST_CHARS = 320
_LEAST_TERMS = 2
_MOST_LEFT = 3


@dataclass(frozen=True)
class Stop:
    asked: Line | None
    answered: Line | None
    left: Sequence[Line]
    # Whether the request tells a new reader what the exchange was about, and the outcome answers it.
    is_clear: bool


def stop_of(turns: Sequence[Turn], stale_turns: Collection[str], retired_names: Collection[str]) -> Stop:
    """`turns` are a session's last prompts and replies, in order. An echo of a retired fact is as stale as it."""

    def is_current(line: Line) -> bool:
        echoes = (re.search(rf"(?<!\w){re.escape(name)}(?!\w)", line.text, re.IGNORECASE) for name in retired_names)
        return line.source not in stale_turns and not any(echoes)

    prompts = [turn for turn in turns if turn.role == Role.USER]
    request = _request([turn for turn in prompts if turn.exchange == prompts[-1].exchange])
    since_request = turns[turns.index(request) + 1 :] if request else turns
    reply = next((t for t in reversed(since_request) if t.role == Role.ASSISTANT and len(t.text) >= _LEAST_CHARS), None)
    # What an earlier reply left open, a later turn may have settled.
    left = [line for line in open_ends(turns[-1:]) if _can_be_quoted(line.text) and is_current(line)][:_MOST_LEFT]
    asked = Line(shortened(request.text, _MOST_CHARS), request.id, request.at) if request else None
    # A proposal that the user went on to answer is no outcome.
    was_answered = reply is not None and proposes(reply.text) and prompts and prompts[-1].at > reply.at
    answered = _outcome(reply, {line.text for line in left}) if reply and not was_answered else None
    return Stop(
        asked if asked and is_current(asked) else None,
        answered if answered and is_current(answered) else None,
        [line for line in left if not asked or line.text not in asked.text],
        request is not None and _is_clear(request) and bool(since_request) and not any(map(_steers, since_request)),
    )


def _request(prompts: Sequence[Turn]) -> Turn | None:
    """The latest that needs no earlier turn, or else the one that raised the subject."""
    telling = [turn for turn in prompts if len(turn.text) >= _LEAST_CHARS]
    return next(filter(_is_clear, reversed(telling)), telling[0] if telling else None)


def _is_clear(prompt: Turn) -> bool:
    """A longer one is mostly pasted, and is cut."""
    text = prompt.text
    return len(text) <= _MOST_CHARS and _steers(prompt) and _can_be_quoted(text)


def _steers(turn: Turn) -> bool:
    """A prompt that is more than a go-ahead or small talk."""
    return turn.role == Role.USER and len(telling_terms(turn.text) & {*subject_terms(turn.text)}) >= _LEAST_TERMS


def _can_be_quoted(sentence: str) -> bool:
    return MARK not in sentence and stands_alone(sentence) and not tells_git_state(sentence)


def _outcome(reply: Turn, shown_elsewhere: Collection[str]) -> Line | None:
    """Its first statements, whole. The items of a list are none, and neither is "All clean."."""
    text, is_one_line = "", "\n" not in reply.text.strip()
    for sentence in (each.text for each in settled_sentences(reply.text)):
        states = is_one_line or (sentence.endswith((".", "。")) and len(telling_terms(sentence)) > _LEAST_TERMS)
        if states and _can_be_quoted(sentence) and sentence not in shown_elsewhere:
            if len(text) + len(sentence) > _MOST_CHARS:
                break
            text = f"{text} {sentence}".lstrip()
    return Line(text, reply.id, reply.at) if text else None
