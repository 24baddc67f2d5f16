"""What bears on a prompt: a few sources and facts, or more often nothing."""

import math
from collections.abc import Mapping, Sequence

from ...extractors.exchanges.bearing import CONVINCING, Bearing, Subject, prompt_terms, weigh, without_addresses
from ...extractors.exchanges.excerpts import Stretch
from ...extractors.exchanges.words import (
    has_terminal_output,
    opens_with_an_answer,
    pasted_cause,
    reads_as_english,
    without_routine_output,
)
from ...extractors.terms import terms as terms_of
from ...schema.kinds import Role
from ...schema.rows import FactRow
from ..queries.material import DOCUMENT, READ_CHARS, Library, Passage, Reader, Source, deserves_a_line, paths_of
from .host_files import is_loaded_by
from .telling import Chosen, Selection, is_focused

_PROMPT_CHARS = 4_000
_MOST_SOURCES = 14
_MOST_EXPLAINED = 8
_MOST_LATER = 3
# Once one source is convincing, others may come along if they score at most this far behind it.
_PLAUSIBLE = -7.0
# In a session under way most prompts go on with what the agent is doing.
_FEWEST_TERMS_UNDER_WAY = 3
_MARGIN_UNDER_WAY = 5.0
# Requests are worded alike whatever they are about. So under way it also counts how near the answers come.
_NEAR_ANSWER, _PER_ANSWER_COSINE = 0.58, 12
# A pasted command and its output resemble every other run of that command.
_MARGIN_WHEN_PASTED = 4.0
# What a source's score adds to the log-odds of its passages, and how far below the best passage's those may lie.
_ODDS_PER_SCORE, _LEAST_ODDS = 0.3, -4.5
_MOST_PASSAGES = 28
# How much a source matters as a whole. The weight falls by 1/e for each so much of score behind the best.
_BEST_WEIGHT, _WEIGHT_SCALE = 0.6, 1.2
_PER_LEAD = 0.4
_DOCUMENT_WEIGHT, _LATER_WEIGHT = 0.15, 1.2
# A source that scores this close to the best is about the subject too.
_CENTRAL = -2.5
_COPIED_SHARE = 0.8

# A fact is short and about one thing, so its cosine plus half the share of the prompt's terms in it will do.
_CONVINCING_FACT = 0.6
# More is asked under way, and of a sentence from a conversation, which has its own chance as a part of its exchange.
_FACT_MARGIN = 0.12
# "Which package manager?" shares no word with its answer, and has too few to be about much else.
_CONVINCING_FOR_FEW_TERMS, _FEW_TERMS = 0.3, 2
_COSINE_PER_COVERAGE = 0.6


def for_prompt(
    library: Library, prompt: str, reader: Reader, *, any_language: bool = False, gated: bool = True
) -> Selection:
    """`any_language` says that the embedder is not English only. Without `gated` the best are given, however poor."""
    whole, pasted = prompt[:_PROMPT_CHARS], has_terminal_output(prompt[:_PROMPT_CHARS])
    prompt = without_routine_output(whole) if pasted else whole
    terms = prompt_terms(prompt, gated)
    if not terms:
        return Selection(notes=["The prompt names no subject."])
    if reader.under_way and (len(terms) < _FEWEST_TERMS_UNDER_WAY or opens_with_an_answer(prompt)):
        return Selection(notes=["The prompt goes on with what the session is doing."])
    found = library.search(without_addresses(prompt), terms, reader, any_language or reads_as_english(prompt))
    subject = Subject(prompt, found.counts, found.size)
    asked = set(terms_of(whole))
    usable = [
        each
        for each in found.passages
        if not is_loaded_by(reader.host, each.origin) and not (gated and _is_a_copy(each, asked))
    ]
    others = [each for each in usable if not reader.sees(each.session, each.at)]
    bearings = weigh(subject, [each.match for each in others if not each.fact])
    if gated and (cause := pasted_cause(whole)):
        # Every run of a command looks alike, whatever went wrong in it.
        bearings = [each for each in bearings if any(cause <= set(match.terms) for match, _ in each.passages)]
    bar = _bar(pasted, bearings, others, reader) if gated else -math.inf
    selection = Selection(rarity=subject.rarity, candidates=bearings[:_MOST_EXPLAINED], bar=bar)
    if reader.under_way and _is_in_view(subject, usable, reader):
        return selection._replace(notes=["The session's own turns match the prompt best, so it opens no new subject."])
    selection = selection._replace(facts=_facts(subject, others, reader, gated))
    if not bearings or bearings[0].source in reader.told:
        return selection._replace(notes=["The session was told of the best match before."] if bearings else [])
    return selection._replace(chosen=_chosen(library, bearings, reader, bar) if bearings[0].score >= bar else ())


def _bar(pasted: bool, bearings: Sequence[Bearing], passages: Sequence[Passage], reader: Reader) -> float:
    """The score that the best source must reach."""
    bar = CONVINCING + _MARGIN_WHEN_PASTED * pasted
    if not (reader.under_way and bearings):
        return bar
    own = [each for each in passages if each.match.source == bearings[0].source and each.match.cosine is not None]
    nearest = max((each.match.cosine or 0 for each in own if each.role != Role.USER), default=_NEAR_ANSWER / 2)
    return bar + _MARGIN_UNDER_WAY + (_PER_ANSWER_COSINE * (_NEAR_ANSWER - nearest) if own else 0)


def _is_a_copy(passage: Passage, asked: set[str]) -> bool:
    """It is this very prompt, which hooks have just captured or which was sent before."""
    said = set(passage.match.terms)
    is_turn = passage.session is not None and passage.fact is None
    return is_turn and said <= asked and len(said) >= _COPIED_SHARE * min(len(asked), 30)


def _is_in_view(subject: Subject, passages: Sequence[Passage], reader: Reader) -> bool:
    matches = [
        each.match._replace(source="") if reader.sees(each.session, each.at) else each.match
        for each in passages
        if not each.fact
    ]
    return any(not best.source for best in weigh(subject, matches)[:1])


def _facts(subject: Subject, passages: Sequence[Passage], reader: Reader, gated: bool) -> list[FactRow]:
    rarity, closeness = subject.rarity, {}
    enough = sum(sorted(rarity.values())[-12:])
    for match, *_, fact in passages:
        if fact and deserves_a_line(fact) and not paths_of(fact):
            coverage = min(sum(rarity.get(term, 0) for term in set(match.terms)) / enough, 1)
            cosine = _COSINE_PER_COVERAGE * coverage if match.cosine is None else match.cosine
            margin = _FACT_MARGIN * (reader.under_way + bool(fact.get("rule") and fact.get("session")))
            is_terse = len(rarity) <= _FEW_TERMS and match.cosine is not None
            bar = (_CONVINCING_FOR_FEW_TERMS if is_terse or not gated else _CONVINCING_FACT) + margin * gated
            if cosine + coverage / 2 >= bar:
                closeness[fact["id"]] = (cosine + coverage / 2, fact)
    return [fact for _, fact in sorted(closeness.values(), key=lambda each: (-each[0], each[1]["id"]))]


def _chosen(library: Library, bearings: Sequence[Bearing], reader: Reader, bar: float) -> list[Chosen]:
    best_score = bearings[0].score
    behind = {each.source: each.score - best_score for each in bearings}
    matched = _matched(bearings, behind)
    least = _CENTRAL if reader.under_way else _PLAUSIBLE
    plausible = [each.source for each in bearings if behind[each.source] >= least and matched[each.source]]
    sources = _read(library, [each for each in plausible if each not in reader.told][:_MOST_SOURCES], matched)
    # Requests that nobody answered match a like request best of all, and must not set the standard.
    if bearings[0].source not in sources:
        rest = [each for each in bearings[1:] if each.source in sources or each.source not in plausible]
        return _chosen(library, rest, reader, bar) if rest and rest[0].score >= bar else []
    weights = {each: _BEST_WEIGHT * math.exp(behind[each] / _WEIGHT_SCALE) for each in sources}
    # The further the best is ahead, the more it is told whole before the others have their say.
    lead = -max((behind[each] for each in list(sources)[1:]), default=_PLAUSIBLE)
    weights[bearings[0].source] *= 1 + lead * _PER_LEAD
    central = {each for each in sources if behind[each] >= _CENTRAL}
    # The later word on the best source's subject may be in quite other words than the prompt.
    latest = next(iter(sources.values()))
    for _ in range(_MOST_LATER):
        later = [each for each in latest.later if each not in reader.told and (is_focused(latest) or each in central)]
        sources |= _read(library, [each for each in later[:2] if each not in sources], matched)
        if not (later := [each for each in later[:2] if each in sources]):
            break
        weights |= dict.fromkeys(later, _LATER_WEIGHT * weights[latest.id])
        central.update(later)
        latest = sources[later[0]]
    return [
        Chosen(
            each,
            weights[each.id] * (_DOCUMENT_WEIGHT if each.kind == DOCUMENT else 1),
            matched.get(each.id, ()),
            each.id in central,
        )
        for each in sources.values()
    ]


def _matched(bearings: Sequence[Bearing], behind: Mapping[str, float]) -> dict[str, list[Stretch]]:
    """By source, with log-odds of which the best is 0."""
    odds = [(match, own + _ODDS_PER_SCORE * behind[each.source]) for each in bearings for match, own in each.passages]
    best = max(each for _, each in odds)
    matched: dict[str, list[Stretch]] = {each.source: [] for each in bearings}
    for match, own in sorted(odds, key=lambda each: -each[1])[:_MOST_PASSAGES]:
        if own - best >= _LEAST_ODDS:
            matched[match.source].append((match.record, match.start, match.end, own - best))
    return matched


def _read(library: Library, ids: Sequence[str], matched: Mapping[str, Sequence[Stretch]]) -> dict[str, Source]:
    """In the order of `ids`. Whatever an unanswered prompt stated is left to the facts drawn from it."""
    reach: dict[str, int] = {}
    for record, _, end, _ in (stretch for each in ids for stretch in matched.get(each, ())):
        reach[record] = max(reach.get(record, 0), end + READ_CHARS)
    found = {each.id: each for each in (library.sources(ids, reach) if ids else ())}
    return {each: found[each] for each in ids if each in found and not found[each].is_unanswered}
