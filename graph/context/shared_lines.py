"""Telling the entries of a working tree's shared folder, which takes no daemon and no store."""

import math
from collections import Counter
from collections.abc import Sequence

from ...extractors.sources.ledger_entries import Entry
from ...extractors.tokens import count_tokens
from ...schema.files import SHARED_FOLDER
from ...schema.kinds import FactKind
from ...schema.names import sentence_key
from .layout import entries_of, lay_out
from .lines import one_line
from .ready import LEDGER, SHARED_HEADING, making_room

_ORDER = (FactKind.RULE, FactKind.DECISION, FactKind.LESSON, FactKind.FACT)
_MOST_FOR_A_PROMPT = 5
_LEAST_TERMS = 2


def line_of(entry: Entry) -> str:
    asides = {
        "reason": entry.reason,
        "replaced": "; ".join(text.rstrip(".") for text, _ in entry.replaces),
        "rejected": "; ".join(entry.rejected),
    }
    text = entry.statement + "".join(f" ({name}: {value})" for name, value in asides.items() if value)
    return one_line(text, entry.since, entry.until and f"until {entry.until}")


def brief_with(brief: str, entries: Sequence[Entry], unread: int, budget_tokens: int, max_chars: int) -> str:
    """They take the place of the daemon's own section, which may be of another commit."""
    own = [each for each in entries_of(brief) if each[0] != SHARED_HEADING]
    told = {sentence_key(line.rpartition(" [")[0].partition(" (reason: ")[0]) for _, line in own}
    new = [each for each in entries if sentence_key(each.text) not in told and not _is_worded_in(each, own)]
    newest = sorted(new, key=lambda each: each.since or "9999", reverse=True)
    # The kinds take turns, so that many rules do not crowd out the latest decision.
    seen: Counter[FactKind] = Counter()
    turns = []
    for entry in newest:
        seen[entry.kind] += 1
        turns.append((seen[entry.kind], _ORDER.index(entry.kind), line_of(entry)))
    lines = _fitting([line for *_, line in sorted(turns)], budget_tokens)
    spared = sum(heading == LEDGER for heading, _ in own)
    more = [(SHARED_HEADING, f"There are more in {SHARED_FOLDER}/ at the top of the repository.")]
    offered = [*own, *((SHARED_HEADING, line) for line in lines)]
    kept = making_room(list(offered), spared, budget_tokens, max_chars)
    if unread or sum(heading == SHARED_HEADING for heading, _ in kept) < len(new):
        size = len(lay_out(more))
        kept = making_room(offered, spared, budget_tokens - count_tokens(lay_out(more)), max_chars - size)
        kept += more if count_tokens(lay_out([*kept, *more])) <= budget_tokens else []
    return lay_out(kept)


def bearing_on(prompt: str, entries: Sequence[Entry]) -> list[Entry]:
    """By words alone: those that share several with the prompt, or the only one that has a word, the best first."""
    from ...extractors.exchanges.words import is_everyday, subject_terms

    asked = set(subject_terms(prompt))
    common = [
        (each, asked.intersection(subject_terms(line_of(each).rpartition(" [")[0] or each.statement)))
        for each in entries
    ]
    counts = Counter(term for _, terms in common for term in terms)
    scored = [
        (sum(math.log(1 + len(entries) / counts[term]) for term in terms), each)
        for each, terms in common
        if len(terms) >= _LEAST_TERMS or any(counts[term] == 1 and not is_everyday(term) for term in terms)
    ]
    best = max((score for score, _ in scored), default=0)
    return [each for score, each in sorted(scored, key=lambda pair: -pair[0]) if score > best / 2][:_MOST_FOR_A_PROMPT]


def _is_worded_in(entry: Entry, lines: Sequence[tuple[str, str]]) -> bool:
    return any(entry.id and entry.id in line and sentence_key(entry.text) in line.casefold() for _, line in lines)


def _fitting(lines: Sequence[str], tokens: int) -> list[str]:
    """One long entry must not cost the others their place."""
    kept = []
    for line in lines:
        if len(line) < 8 * tokens and (cost := count_tokens(line)) <= tokens:
            kept.append(line)
            tokens -= cost
    return kept
