"""What a decision record decided, why, and which options lost, in whole sentences."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..contents import sentences, shortened
from .markdown import Block, Markdown, neighbours, unmarked
from .sections import DECISION_HEADING, section, stated
from .statements import plain

_CHOSEN = re.compile(r"chosen (?:option|alternative):?+ ?(?=.)", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“'](.+?)[\"”'][,.]?(?: because\b:?(.*))?", re.IGNORECASE)
_BECAUSE = re.compile(r"[,.]? because\b:?", re.IGNORECASE)
_OPTIONS = re.compile(r"considered (options|alternatives)|(options|alternatives)( considered)?")
_WEIGHS = re.compile(r"\b(?:options|alternatives)\b", re.IGNORECASE)
_SETTLES = re.compile(
    r"\b(?:chosen?|decided (?!against)|we(?: will|['’]ll| are going to| opted| went| picked))", re.IGNORECASE
)
_POINTS_AWAY = re.compile(r"\W*+(?:comes out best \()?(?:see|as explained) (?:below|above)\W*+", re.IGNORECASE)
_ENDED = re.compile(r"(?:[.:!?;,。]| and| or)$")
_LEADS_ON = (":", "eg.", "e.g.", "i.e.")
_SUMMARY_CHARS = 400
_READ_CHARS = 5_000


class Outcome(NamedTuple):
    decision: str
    reason: str | None = None
    alternatives: tuple[str, ...] = ()


def read_outcome(markdown: Markdown) -> Outcome:
    blocks = section(markdown, DECISION_HEADING)
    for index, block in enumerate(blocks):
        text = unmarked(block.text[:_READ_CHARS])
        if chosen := _CHOSEN.match(text):
            return _choice(text[chosen.end() :], blocks[index + 1 :], section(markdown, _OPTIONS))
    prose = (unmarked(block.text) for block in markdown.blocks if block.kind == "paragraph" and len(block.headings) < 2)
    opening = next((text for text in prose if not re.match(r"(?i)[\w -]{1,20}:|\W*+(super|amend)", text)), "")
    decision = summary(_from_the_verdict(blocks)) or unmarked(stated(markdown, "decision") or "") or opening
    rationale = summary(section(markdown, re.compile("rationale|justification|reasoning")))
    return Outcome(shortened(decision, _SUMMARY_CHARS + 2), rationale or None)


def summary(blocks: Sequence[Block], most_chars: int = _SUMMARY_CHARS) -> str:
    """The first sentences, with `…` where more follows. It never ends on one that announces what is left out."""
    kept: list[str] = []
    is_cut = False
    for sentence in _sentences(blocks):
        room = most_chars - len(" ".join(kept))
        if is_cut := len(sentence) >= room:
            if all(each.endswith(_LEADS_ON) for each in kept):
                return f"{' '.join(kept)} {shortened(sentence, max(room, most_chars // 2))}".lstrip()
            break
        kept.append(sentence)
    while kept and kept[-1].endswith(_LEADS_ON):
        kept.pop()
    return " ".join([*kept, "…"] if is_cut else kept)


def _sentences(blocks: Sequence[Block]) -> Iterator[str]:
    for before, block, after in neighbours(blocks):
        if block.kind == "item":
            yield from _sentences(block.inner)
        elif block.kind == "code":
            if before and plain(before).endswith(_LEADS_ON) and (code := plain(block)):
                yield f"{code}."
        elif text := plain(block):
            *said, last = sentences(text)
            yield from said
            if last.endswith(_LEADS_ON) and after and after.kind != "item" and not _is_shown(after):
                continue
            # Before a block, a lone word such as "Therefore" is a caption or a joint.
            if said or " " in last or not after:
                yield last if _ENDED.search(last[-5:]) else last + (":" if after and after.kind == "item" else ".")


def _is_shown(block: Block) -> bool:
    return block.kind == "row" or bool(plain(block))


def _from_the_verdict(blocks: list[Block]) -> list[Block]:
    """A section that opens by listing the options would give those that lost."""
    if not (blocks[1:] and blocks[1].kind == "item" and _WEIGHS.search(blocks[0].text)):
        return blocks
    settling = (at for at, block in enumerate(blocks) if block.kind == "paragraph" and _SETTLES.search(block.text))
    return blocks[next(settling, 0) :]


def _choice(text: str, following: Sequence[Block], listed: Sequence[Block]) -> Outcome:
    if quoted := _QUOTED.fullmatch(text):
        option, because = quoted[1], quoted[2] or ""
    else:
        option, because, *_ = (*_BECAUSE.split(text, 1), "")
        option = option.strip(". ")
    because = "" if _POINTS_AWAY.fullmatch(because) else because.strip()
    reason = shortened(because, _SUMMARY_CHARS) or summary(following)
    options = [shortened(unmarked(block.text.partition("\n\n")[0]), 200) for block in listed if block.kind == "item"]
    lost = [each for each in options if not _same_option(each, option)]
    # When no option matches the chosen one, any of them may be it.
    alternatives = tuple(lost[:20]) if len(lost) < len(options) else ()
    return Outcome(shortened(option, _SUMMARY_CHARS), reason or None, alternatives)


def _same_option(listed: str, chosen: str) -> bool:
    first, second = (re.sub(r"\W+", " ", text[:200].lower()).strip() + " " for text in (listed, chosen))
    return first.startswith(second) or second.startswith(first)
