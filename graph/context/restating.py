"""Whether the agent should restate a prompt as a fact, and which stored fact that may replace."""

from contextlib import suppress
from dataclasses import dataclass

from ...extractors.exchanges.words import reads_as_english, subject_terms
from ...extractors.facts.borrowing import share_in
from ...extractors.facts.judge.verdicts import overturns
from ...extractors.facts.settling import settles_something
from ...schema.errors import GraphUnavailable
from ...schema.kinds import FactKind, Role, Trust
from ...schema.rows import FactRow
from ..queries.material import Reader
from ..queries.view import View, open_view
from ..recall.scope import RecallFilter
from ..store.backend import Backend
from .stored import Stored

# A fact is near by its cosine plus half the share of its terms that were said. If the judge sees a rival, less will do.
_NEAR, _NEAR_FOR_A_RIVAL, _RIVAL = 0.7, 0.3, 0.5
_COSINE_PER_SHARE, _THE_SAME = 1.2, 0.8
_COMPARED, _MOST_TERMS = 3, 40
_LAST_TURN = """
MATCH (o:Observation) WHERE o.project = $project AND o.session = $session AND o.at < $at AND o.role <> 'TOOL'
  AND coalesce(o.extract, true)
WITH o ORDER BY o.project DESC, o.session DESC, o.at DESC LIMIT 1
RETURN CASE o.role WHEN 'ASSISTANT' THEN o.text ELSE '' END AS said
"""


@dataclass(frozen=True)
class Wanted:
    may_replace: FactRow | None


def restatement_wanted(backend: Backend, project: str, prompt: str, session: str | None, at: int) -> Wanted | None:
    extractor, view, said = backend.models.extractor(), None, ""
    with suppress(GraphUnavailable):
        # As things stood just before the prompt, whether or not that has been read by now.
        view = open_view(backend.graph, project, valid_at=at - 1)
        said = "".join(view.column(_LAST_TURN, session=session, at=at))
    agreed = extractor.answer("", said, prompt).agreed if said else []
    if not settles_something(extractor.judged(Role.USER, prompt), max((each.confidence for each in agreed), default=0)):
        return None
    with suppress(GraphUnavailable):
        if view:
            return Wanted(_nearest(backend, view, " ".join([*(each.saying.text for each in agreed), prompt]), at))
    return Wanted(None)


def _nearest(backend: Backend, view: View, text: str, at: int) -> FactRow | None:
    if not (terms := subject_terms(text)[:_MOST_TERMS]):
        return None
    is_english = reads_as_english(text)
    facts = Stored(backend, view, RecallFilter(kinds=list(FactKind)))
    near = []
    for match, *_, fact in facts.search(
        text, terms, Reader(), is_english or backend.models.reads_any_language
    ).passages:
        # Only a reviewer can replace an approved fact.
        if fact and fact["said_at"] < at and fact["trust"] != Trust.APPROVED:
            share = share_in(fact["text"], text)
            # The same prompt, sent before, is nothing to replace.
            if min(share, share_in(text, fact["text"])) >= _THE_SAME:
                continue
            near.append(((_COSINE_PER_SHARE * share if match.cosine is None else match.cosine) + share / 2, fact))
    near = sorted((each for each in near if each[0] >= _NEAR_FOR_A_RIVAL), key=lambda each: -each[0])[:_COMPARED]
    for _, fact in near if is_english else ():
        if overturns(backend.models.extractor().relation(fact["text"], text)) > _RIVAL:
            return fact
    return near[0][1] if near and near[0][0] >= _NEAR else None
