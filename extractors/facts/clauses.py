"""A sentence's statements, each without the filler before it and with the reason after it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from . import doubts
from .typos import corrected
from .wording import masked, pattern, plain, says

_FILLER = pattern(
    r"""(?:(?:ok(?:ay)?|so+|yeah|yep|yes|yup|nope|right|alright|well|hm+|oh|ah|btw|fyi|psa|also|and|but|anyway
    |actually|basically|cool|great|good|nice|thanks|sure|hey|please|pls|plus|then|first|second|third|finally
    |however|though|by the way|sorry|heads[ -]up|just so you know|for the record|for context|for reference
    |(?:one (?:more|last|other)|another)(?: thing| detail| note)?(?=[:,])|quick (?:note|one|thing)
    |as discussed|in short|in other words|good news|i think(?= we should (?!be |have ))
    |you(?:'re| are) (?:absolutely )?right|(?:remember|note|keep in mind|be aware)(?: that)?
    |(?:no|nah|ugh|wait|done|(?:quick |small |one )?(?:update|note|correction|reminder)|important|agreed|context
    |\d{1,2})(?= ?[,:!—–-](?!\d)))(?:[\s,:!.—–]+(?:- )?|$))+"""
)
_REASON_WORD = r"""(?:because|becuase|becasue|beacuse|becuse)(?: of)?|bc|b/c|cuz|coz|'cause
    |(?<!the )(?<!root )(?<!to )(?<!can )(?<!will )(?<!would )(?<!may )(?<!that )(?<!not )(?<![a-z]s )cause
    (?! (?:is|was|of|for|here|seems|turned|and)\b|[:,.])|due to
    |given that|so that|to avoid|to prevent|in order to|otherwise"""
_BREAK = pattern(
    rf""",? (?P<why>{_REASON_WORD}|since(?= (?:it|its|it's|they|we|that|this|there|nobody
    |the (?!last|start|end|beginning)|\S+ (?:is|was|are|were) ))|as(?= (?:it|it's|they|we) )|for(?= \w+ reasons\b))\s
    |(?P<joint>; | [—–] ?|—| --? |(?<! is now)(?<! are now): |, (?:and |but |so |which |since |as )?
    | so (?=they |we |it |nobody |the \w+ should )| but | and (?=(?:we|i|then|it|please|let'?s|never|always)\b)
    | (?=(?:can|could|would|will) (?:you|u)\b|let me know\b))"""
)
_CLAUSE_OPENING = pattern(
    r"(?:we|i|it|its|they|you|that|this|there|too|way|much|not|no|never|always|do|don'?t|use|let|can)\b"
)
_SHORT_ITEM = pattern(r"(?:(?:and|or) )?\S+(?: \S+)?(?: (?:and|or) \S+(?: \S+)?)?")
# "In staging, we use SQLite" and "When you commit, always sign" are one statement each.
_LEAD_IN = pattern(
    r"""(?:in|on|for|at|since|until|as of|from|starting|going forward|when|whenever|before|after|during
    |by default|per|without|with|unlike)\b"""
)
_NOT_A_REASON = pattern(r"(?:and|but|so|then|please|also|now|thanks|just|not|go|make|update|add|run|fix|check|see)\b")


@dataclass(frozen=True, slots=True)
class Clause:
    """`start` and `end` are places in the sentence. `words` is the clause spelt plainly, for matching."""

    start: int
    end: int
    words: str
    # What joins it to the clause before.
    joint: str
    explains: bool
    doubt: str | None

    @property
    def may_explain(self) -> bool:
        """People leave "because" out: "we moved to uv, locking was taking forever"."""
        loose = self.joint in (",", ";", "—", "–", "-", "--", ":", ", since", ", as") and len(self.words.split()) > 1
        return self.explains or (loose and self.doubt not in doubts.ASKING and not _NOT_A_REASON.match(self.words))


def clauses(sentence: str, has_name: Callable[[str], bool]) -> list[Clause]:
    found: list[Clause] = []
    carried: str | None = None
    for start, end, joint, explains in _pieces(sentence, has_name):
        if not explains and (filler := _FILLER.match(masked(sentence), start, end + 1)):
            start = filler.end()
        if words := corrected(plain(sentence[start:end])):
            inherited = None if joint.endswith("but") and carried != doubts.QUESTION else carried
            doubt = doubts.doubt_in(words) or inherited
            carried = None if explains else doubt
            found.append(Clause(start, end, words, joint, explains, doubt))
    if (whole := doubts.doubt_over([clause.words for clause in found], sentence)) is not None:
        doubt, first = whole
        found[first:] = [replace(clause, doubt=doubt) for clause in found[first:]]
    return found


def _pieces(sentence: str, has_name: Callable[[str], bool]) -> list[tuple[int, int, str, bool]]:
    mask = masked(sentence, asides=True)
    breaks = list(_BREAK.finditer(mask))
    pieces = []
    start, joint, explains = 0, "", False
    for found, following in zip(breaks, [*(each.start() for each in breaks[1:]), len(mask)], strict=False):
        before, after = mask[start : found.start()], mask[found.end() : following].rstrip(".!")
        # In "the engine is Godot, licensing drama" one comma makes no list.
        lone = found.group() == ", " and following == len(mask) and "," not in before and not says(_CONJUNCTION, after)
        listed = not lone or after.endswith("ly") or has_name(sentence[found.end() :])
        if found.group().lower() in (", ", ", and ") and _belong_together(before, after, listed):
            continue
        pieces.append((start, found.start(), joint, explains))
        joint, explains = found.group().strip().lower(), bool(found["why"])
        keeps_word = explains and not says(_PURE_CAUSE, found["why"])
        start = found.start("why") if keeps_word else found.end()
    return [*pieces, (start, len(sentence), joint, explains)]


_PURE_CAUSE = pattern(r"^(?:be\w+e|bc|b/c|cuz|coz|'?cause|since|as|given that)$")
# What follows these, or looks like "compliance asked", is a remark and not the next item of a list.
_ENDS_STATEMENT = pattern(r"\b(?:now|any ?more|these days|going forward|instead)$")
_SUBJECT_AND_VERB = pattern(r"(?!and |or )\S+ (?:\w{2,}ed|said|broke|died|sucks|won|left|quit)")
_CONJUNCTION = pattern(r"\b(?:and|or)\b")
_ENDS_IN_TAG = pattern(r"(?:right|no|yes|correct|ok|okay|thanks|please|sorry|agreed)\W*")


def _belong_together(before: str, after: str, listed: bool) -> bool:
    filler = _FILLER.match(before)
    opening = before[filler.end() :] if filler else before
    if not opening or _FILLER.fullmatch(f"{opening} "):
        return False
    if _LEAD_IN.match(opening) and "," not in opening:
        return True
    if after.lower().startswith("not ") and len(after.split()) <= 6:
        return True
    if not listed or _ENDS_STATEMENT.search(before) or _SUBJECT_AND_VERB.fullmatch(after):
        return False
    return bool(_SHORT_ITEM.fullmatch(after)) and not _CLAUSE_OPENING.match(after) and not _ENDS_IN_TAG.fullmatch(after)
