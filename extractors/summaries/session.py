"""A session's summary, picked from its own sentences. Each line names the observation that it quotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...schema.forgotten import MARK
from ...schema.kinds import Role
from .calls import Turn, commit_subject, error_of
from .salience import Salience, repeats, telling_terms
from .settled import settled_sentences
from .wording import shortened

# What `forget` leaves in place of a sentence.

_MOST_LINES = 12
_TOPICS = 12
_LINE_CHARS = 240
_READ_CHARS = 6_000
_LEAST_TERMS = 2
_CLOSING_TURNS = 2
_SHORT_PROMPT_LINES = 5
_PASTED = re.compile(r"""^(?:--?\w|export \w+=|"\w+":)|\\$|(?:\b\d[\d.:%]*\w?\W+(?:\w+\W+)?){5}""")
_REQUEST = re.compile(
    r"\?$|\b(?:(?:can|could) (?:you|we)|let['’]?s|please|I(?:['’]d)? (?:like|want|need|suggest)|we (?:should|need))\b|"
    r"^(?:add|fix|make|write|remove|change|update|implement|create|move|rename|check|look|find|explain|refactor)\b",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"(?:(?:I|we)(?:'ve|’ve| have)? (?:also |just |now )?)?"
    r"(?:added|fixed|changed|removed|renamed|moved|replaced|implemented|refactored|updated|switched|dropped|split|"
    r"created|wrote|rewrote|deleted|extracted|introduced|migrated|bumped|merged|reverted|upgraded)\b(?!\s*(?:`\w+`)?[.:]?$)",
    re.IGNORECASE,
)
_SETBACK = re.compile(
    r"\b(?:root cause (?:is|was)|(?:fail(?:s|ed|ing)|broke|crash(?:es|ed)) (?:because|due to|when|with)|"
    r"(?:did|does)(?: not|n['’]t) (?:work|help)|the (?:bug|problem|failure) (?:is|was))\b",
    re.IGNORECASE,
)
_OPEN_END = re.compile(
    r"\b(?:remain(?:s|ing)|still (?:to do|needs?|open|missing|fails?|failing|ha(?:s|ve) to)|next steps?|to-?do|not yet|"
    r"left to|what['’]?s left|what is left|follow-?ups?|outstanding|want me to|I (?:did not|didn['’]t|haven['’]t)|"
    r"tomorrow|next time|(?:is|are) still to)\b|^next[,:]|^still to\b",
    re.IGNORECASE,
)
_NOTHING_OPEN = re.compile(r"\b(?:no|nothing|none|zero)\b[^.,;]{0,30}\b(?:remain|left|outstanding|follow)", re.I)
_LISTED = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+(?:\[ \]\s+)?(?!\[[xX]\])(.+)")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    # The id of the observation, or of the fact, that it comes from.
    source: str
    at: int
    outdated: bool = False


@dataclass(frozen=True)
class Digest:
    """Each list has its most telling line first."""

    asked: Sequence[Line]
    changed: Sequence[Line]
    failed: Sequence[Line]
    left: Sequence[Line]
    # The files that it changed, the most often changed first.
    files: Sequence[str]
    topics: Sequence[str]
    started_at: int
    last_at: int
    decided: Sequence[Line] = ()
    # For a session in which nothing was asked or done, such as an import of notes.
    said: Sequence[Line] = ()


def digest_of(turns: Sequence[Turn]) -> Digest:
    """`turns` are in order, and at least one. Decisions are facts, so the caller adds them."""
    spoken = [turn for turn in turns if turn.role != Role.TOOL]
    salience = Salience(turn.text[:_READ_CHARS].replace(MARK, "") for turn in spoken)
    prose = {turn.id: list(_lines(turn)) for turn in spoken}
    answers = [line for turn in spoken if turn.role == Role.ASSISTANT for line in prose[turn.id]]
    everything = [line for lines in prose.values() for line in lines]

    def best(lines: Iterable[Line]) -> list[Line]:
        return sorted(lines, key=lambda line: -salience.of(line.text))

    # An exchange is told by the first of its prompts that says anything. The later ones lean on it.
    openings: dict[str, Line] = {}
    for turn in spoken:
        if turn.role == Role.USER and (requests := best(_requests(prose[turn.id]))):
            openings.setdefault(turn.exchange or turn.id, requests[0])
    prompts = list(openings.values())
    commits = [Line(shortened(text, _LINE_CHARS), t.id, t.at) for t in turns if (text := commit_subject(t))]
    failures, still_failing = _failures(turns)
    files = Counter(file for turn in turns for file in turn.changed_files)
    return Digest(
        asked=_distinct([*prompts[:1], *best(prompts[1:])]),
        changed=_distinct([*best(commits), *best(line for line in answers if _CHANGE.match(line.text))]),
        failed=_distinct([*best(line for line in everything if _SETBACK.search(line.text))[:4], *failures]),
        left=_distinct([*open_ends(spoken), *still_failing]),
        files=[file for file, _ in files.most_common()],
        topics=salience.topics(_TOPICS),
        started_at=turns[0].at,
        last_at=turns[-1].at,
        said=[] if prompts else _distinct(best(everything)),
    )


def _lines(turn: Turn) -> Iterator[Line]:
    for sentence in settled_sentences(turn.text[:_READ_CHARS]):
        text = sentence.text.replace(MARK, "").strip()
        if len(telling_terms(text)) >= _LEAST_TERMS and not _PASTED.search(text):
            yield Line(shortened(text, _LINE_CHARS), turn.id, turn.at)


def _requests(lines: Sequence[Line]) -> Sequence[Line]:
    """A long prompt is mostly pasted output, with the user's own words at one end."""
    ends = lines if len(lines) <= _SHORT_PROMPT_LINES else [*lines[:2], lines[-1]]
    return [line for line in ends if _REQUEST.search(line.text)] or lines[: 1 if ends is lines else 0]


def _distinct(lines: Iterable[Line]) -> list[Line]:
    kept: dict[frozenset[str], Line] = {}
    for line in lines:
        own = telling_terms(line.text)
        if own not in kept and not any(repeats(own, other) for other in kept):
            kept[own] = line
        if len(kept) == _MOST_LINES:
            break
    return list(kept.values())


def _failures(turns: Sequence[Turn]) -> tuple[list[Line], list[Line]]:
    """Each command's last failure, the most often failing first; and those that never passed afterwards."""
    last: dict[str, Line] = {}
    counts: Counter[str] = Counter()
    unmended: dict[str, Line] = {}
    for turn in turns:
        names = list(dict.fromkeys(step.name for step in turn.steps))
        if names and turn.failed:
            name, error = " && ".join(names), error_of(turn)
            counts[name] += 1
            last[name] = Line(f"`{name}` failed" + (f": {error}" if error else ""), turn.id, turn.at)
            # Of several steps in one call, nothing says which one failed.
            if len(names) == 1:
                unmended[name] = Line(f"`{name}` failed when it was last run", turn.id, turn.at)
        else:
            for name in names:
                unmended.pop(name, None)
    # What failed long before the end was given up, not left.
    closing = turns[len(turns) * 3 // 4 - 1].at if len(turns) > 20 else turns[0].at
    return [last[name] for name, _ in counts.most_common()], [line for line in unmended.values() if line.at >= closing]


def open_ends(spoken: Sequence[Turn]) -> Iterator[Line]:
    answers = [turn for turn in spoken if turn.role == Role.ASSISTANT][-_CLOSING_TURNS:]
    for turn in [*(each for each in spoken[-1:] if each.role == Role.USER), *reversed(answers)]:
        yield from _listed_as_open(turn)
        for line in _lines(turn):
            # An agent ends its sentences, so anything else is a piece of a list.
            is_whole = line.text.endswith((".", "?", "!")) or (turn.role == Role.USER and not line.text.endswith(":"))
            if is_whole and _OPEN_END.search(line.text) and not _NOTHING_OPEN.search(line.text):
                yield line


def _listed_as_open(turn: Turn) -> Iterator[Line]:
    """The items under a heading such as "Next steps:"."""
    is_open = False
    for line in filter(str.strip, turn.text[:_READ_CHARS].split("\n")):
        if not (item := _LISTED.match(line)):
            introduces = line.lstrip().startswith(("#", "**")) or line.rstrip("* ").endswith(":")
            is_open = introduces and _OPEN_END.search(line.strip("#* ")[-80:]) is not None
        elif is_open and MARK not in line:
            yield Line(shortened(item[1].replace("**", ""), _LINE_CHARS), turn.id, turn.at)
