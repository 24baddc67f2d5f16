"""Whether hits bear on a prompt. Recall always has a best hit, but a prompt about something else must get nothing.

Scores are relative to one answer, so this reads what is absolute: a hit's cosine, and how much of the prompt's topic
it covers. One convincing hit shows that memory knows the subject; plausible ones may then come along.
"""

import re
from collections.abc import Sequence

from ...extractors.terms import terms
from ...graph.recall.hits import Hit

# What people say to steer a conversation. It matches earlier small talk very well, and is about nothing.
_CHATTER = frozenset(
    terms(
        """
        yes yeah yep yup nope ok okay sure right fine good great nice cool perfect awesome excellent exactly agreed lgtm
        thanks thank thx please sorry hi hello hey bye morning afternoon evening night day today hmm hm oh ah oops lol
        go ahead continue proceed keep next try retry stop wait moment second sec minute ready done back never mind
        ignore sounds looks seems think know want need like let us one another thing way really actually maybe still
        well get make use tell say
        """
    )
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w+#]+")
_MOST_TERMS = 12
_COVERAGE_WEIGHT = 0.5
# Among thousands of passages one is near any prompt by chance. Facts are few, and each is about one thing.
_CONVINCING_PASSAGE = 0.62
_CONVINCING_FACT = 0.52
# "Which package manager?" shares no word with its answer, and has too few to be about much else.
_CONVINCING_FACT_FOR_FEW_TERMS = 0.3
_FEW_TERMS = 2
# Asked of a hit when the prompt names something that no hit mentions.
_UNKNOWN_NAME_MARGIN = 0.25
_PLAUSIBLE = 0.4
# With no vectors, as in an outage, coverage stands in for the cosine at this rate.
_COSINE_PER_COVERAGE = 0.55


def relevant(query: str, hits: Sequence[Hit]) -> list[Hit]:
    topic = set(terms(query)) - _CHATTER
    if not topic:
        return []
    said = [_terms_of(hit) for hit in hits]
    names = set(terms(" ".join(_NAME.findall(query)))) - _CHATTER
    margin = _UNKNOWN_NAME_MARGIN if names and not any(names & words for words in said) else 0
    weighed = [
        (hit, _closeness(hit, min(len(topic & words) / min(len(topic), _MOST_TERMS), 1)), _bar(hit, topic) + margin)
        for hit, words in zip(hits, said, strict=True)
        if words - _CHATTER
    ]
    if not any(closeness >= bar for _, closeness, bar in weighed):
        return []
    return [hit for hit, closeness, bar in weighed if closeness >= min(bar, _PLAUSIBLE)]


def _terms_of(hit: Hit) -> set[str]:
    fact, observation = hit.fact or {}, hit.observation or {}
    labels = (fact.get("predicate"), fact.get("reason"), observation.get("title"), observation.get("author"))
    return set(terms(" ".join(filter(None, (hit.text, *labels)))))


def _closeness(hit: Hit, coverage: float) -> float:
    return (_COSINE_PER_COVERAGE * coverage if hit.cosine is None else hit.cosine) + _COVERAGE_WEIGHT * coverage


def _bar(hit: Hit, topic: set[str]) -> float:
    if hit.fact is None:
        return _CONVINCING_PASSAGE
    return _CONVINCING_FACT_FOR_FEW_TERMS if len(topic) <= _FEW_TERMS and hit.cosine else _CONVINCING_FACT
