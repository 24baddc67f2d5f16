"""What bears on a prompt: a few sources and facts, or more often nothing."""

import math
import re
from collections.abc import Mapping, Sequence

from ...extractors.exchanges.bearing import CONVINCING, Bearing, Subject, prompt_terms, weigh
from ...extractors.exchanges.words import opens_with_an_answer, reads_as_english
from ...schema.kinds import ExchangeKind, Trust
from .host_files import is_loaded_by
from .material import DOCUMENT, READ_CHARS, Fact, Library, Passage, Reader, Source
from .telling import Chosen, Selection

_PROMPT_CHARS = 4_000
_MOST_SOURCES = 8
_MOST_LATER = 2
# Once one source is convincing, others may come along from this score on.
_PLAUSIBLE = -3.0
# In a session under way most prompts go on with what the agent is doing.
_FEWEST_TERMS_UNDER_WAY = 3
_MARGIN_UNDER_WAY = 1.5
# How fast a passage's fit falls below the best one's, and with its source's score; and how fast a source's weight does.
_FIT_SCALE, _FIT_SCORE_SCALE, _WEIGHT_SCALE = 0.4, 8.0, 1.5
_BEST_WEIGHT, _DOCUMENT_WEIGHT, _LATER_WEIGHT = 0.7, 0.2, 1.2
_LEAST_FIT = 0.15

# A fact is short and about one thing, so its cosine plus half the share of the prompt's terms in it will do.
_CONVINCING_FACT = 0.6
# "Which package manager?" shares no word with its answer, and has too few to be about much else.
_CONVINCING_FOR_FEW_TERMS, _FEW_TERMS = 0.3, 2
_COSINE_PER_COVERAGE = 0.6
_LEAST_CONFIDENCE = 0.55


def for_prompt(
    library: Library, prompt: str, reader: Reader, *, any_language: bool = False, gated: bool = True
) -> Selection:
    """`any_language` says that the embedder is not English only. Without `gated` the best are given, however poor."""
    prompt = prompt[:_PROMPT_CHARS]
    terms = prompt_terms(prompt, gated)
    if not terms:
        return Selection(notes=["The prompt names no subject."])
    if reader.under_way and (len(terms) < _FEWEST_TERMS_UNDER_WAY or opens_with_an_answer(prompt)):
        return Selection(notes=["The prompt goes on with what the session is doing."])
    found = library.search(prompt, terms, reader, any_language or reads_as_english(prompt))
    subject = Subject(prompt, found.counts, found.size)
    usable = [each for each in found.passages if not is_loaded_by(reader.host, each.origin)]
    others = [each for each in usable if not reader.sees(each.session, each.at)]
    said = [each for each in others if not each.fact and not (gated and _is_asked(each, terms))]
    bearings = weigh(subject, [each.match for each in said])
    bar = CONVINCING + _MARGIN_UNDER_WAY * reader.under_way if gated else -math.inf
    selection = Selection(rarity=subject.rarity, candidates=bearings[:_MOST_SOURCES], bar=bar)
    if reader.under_way and _is_in_view(subject, usable, reader, terms):
        selection.notes.append("The session's own turns match the prompt best, so it opens no new subject.")
        return selection
    selection.facts = _facts(subject, others, reader, gated)
    if bearings and bearings[0].source in reader.told:
        selection.notes.append("The session was told of the best match before.")
    elif bearings and bearings[0].score >= bar:
        selection.chosen = _chosen(library, bearings, reader, bar)
    return selection


def _is_asked(passage: Passage, terms: Sequence[str]) -> bool:
    """It is this very prompt, sent before."""
    said = set(prompt_terms(" ".join(passage.match.terms))) if len(passage.match.terms) < 4 * len(terms) + 8 else None
    return said is not None and set(terms) <= set(passage.match.terms) and len(said) <= len(terms) + 1


def _is_in_view(subject: Subject, passages: Sequence[Passage], reader: Reader, terms: Sequence[str]) -> bool:
    matches = [
        each.match._replace(source="") if reader.sees(each.session, each.at) else each.match
        for each in passages
        if not each.fact and not _is_asked(each, terms)
    ]
    return any(not best.source for best in weigh(subject, matches)[:1])


def _facts(subject: Subject, passages: Sequence[Passage], reader: Reader, gated: bool) -> list[Fact]:
    """What an agent was heard to conclude is left to its exchange, which has it word for word."""
    rarity, closeness = subject.rarity, {}
    enough = sum(sorted(rarity.values())[-12:])
    for match, *_, fact in passages:
        if fact and (fact.get("confidence") or 1) >= _LEAST_CONFIDENCE and not _is_overheard(fact):
            coverage = min(sum(rarity.get(term, 0) for term in set(match.terms)) / enough, 1)
            cosine = _COSINE_PER_COVERAGE * coverage if match.cosine is None else match.cosine
            is_terse = len(rarity) <= _FEW_TERMS and match.cosine is not None
            bar = _CONVINCING_FOR_FEW_TERMS if is_terse or not gated else _CONVINCING_FACT + 0.1 * reader.under_way
            if cosine + coverage / 2 >= bar:
                closeness[fact["id"]] = (cosine + coverage / 2, fact)
    return [fact for _, fact in sorted(closeness.values(), key=lambda each: (-each[0], each[1]["id"]))]


def _is_overheard(fact: Fact) -> bool:
    return fact.get("trust") == Trust.AGENT and bool(fact.get("rule") and fact.get("session"))


def _chosen(library: Library, bearings: Sequence[Bearing], reader: Reader, bar: float) -> list[Chosen]:
    by_source = {each.source: each for each in bearings}
    least = min(bar, _PLAUSIBLE)
    best = [each for each in bearings[:_MOST_SOURCES] if each.score >= least and each.source not in reader.told]
    sources = {each.id: each for each in _read(library, [each.source for each in best], by_source)}
    best = [each for each in best if each.source in sources and not _is_unanswered(sources[each.source])]
    if not best or best[0].score < bar:
        return []
    weights = {each.source: _BEST_WEIGHT * math.exp((each.score - best[0].score) / _WEIGHT_SCALE) for each in best}
    # The later word on the best source's subject may be in quite other words than the prompt.
    for later in [each for each in sources[best[0].source].later if each not in reader.told][:_MOST_LATER]:
        weights[later] = _BEST_WEIGHT * _LATER_WEIGHT
    if missing := [each for each in weights if each not in sources]:
        sources |= {each.id: each for each in _read(library, missing, by_source)}
    best_fit = max(fit for each in best for _, fit in each.passages)
    chosen = []
    for source in (sources[each] for each in weights if each in sources):
        bearing = by_source.get(source.id)
        behind = max(bearing.score - best[0].score, 2 * _PLAUSIBLE) / _FIT_SCORE_SCALE if bearing else 0
        matched = [
            (match.record, match.start, match.end, share)
            for match, fit in (bearing.passages if bearing else ())
            if (share := math.exp((fit - best_fit) / _FIT_SCALE + behind)) >= _LEAST_FIT
        ]
        weight = weights[source.id] * (_DOCUMENT_WEIGHT if source.kind == DOCUMENT else 1)
        chosen.append(
            Chosen(source, weight, matched, bearing is not None and bearing.score >= best[0].score + _PLAUSIBLE)
        )
    return chosen


def _read(library: Library, ids: Sequence[str], bearings: Mapping[str, Bearing]) -> list[Source]:
    reach: dict[str, int] = {}
    for match, _ in (passage for each in ids if each in bearings for passage in bearings[each].passages):
        reach[match.record] = max(reach.get(match.record, 0), match.end + READ_CHARS)
    return library.sources(ids, reach)


def _is_unanswered(source: Source) -> bool:
    """A question that got no reply tells nothing."""
    is_one_prompt = source.kind == ExchangeKind.CONVERSATION and len(source.turns) == 1
    return is_one_prompt and source.turns[0].role == "USER" and bool(re.search(r"[?？]\s*$", source.turns[0].text))
