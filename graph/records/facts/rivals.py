"""Finding the facts that a statement replaces in other words, whichever of the two is stored first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ....extractors.exchanges.words import subject_terms
from ....extractors.facts.doubts import are_numbered_apart
from ....extractors.facts.finder import SURE
from ....extractors.facts.judge.verdicts import Relation, overturns
from ....schema.branches import stamp_of
from ....schema.ids import derived_id
from ....schema.kinds import FactKind, Role, Trust
from ....schema.times import OPEN
from ...store.database import Row
from ...store.dialect import Dialect
from ...store.search_indexes import scope_token
from ..write import Write
from .endings import retract_assertions
from .statements import Statement, is_unlanded, sentence_of, slot_and_claim

# How likely the judge must find it that one replaces the other: to end the earlier, and to show the two as a conflict.
_ENDS, _DOUBTS = 0.95, 0.3
# Agents and commits say much about the same few things, which gives the judge more chances to be wrong.
_ENDS_WITHOUT_THE_USER, _DOUBTS_WITHOUT_THE_USER = 0.97, 0.8
# A change to one of two like settings looks much like a change to the other. Two facts are nearly as likely to be
# meant unless one is more than this many times as likely to be untouched.
_LEAD = 2
_REPEATS, _COEXISTS, _DENIES = 0.7, 0.5, 0.9
_COMPARED, _MOST_TERMS = 3, 40
_LEAST_COSINE = 0.15

Likelihoods = Mapping[Relation, float]

_NEAR = """
UNWIND $rows AS row CALL (row) {{ {search} }}
MATCH (p)-[:PART_OF]->(f:Fact)-[:STATED_BY]->(a:Assertion) WHERE a.retracted_at IS NULL
WITH row, f, a ORDER BY a.said_at > row.at, a.said_at DESC WITH row, f, collect(a)[0] AS a
RETURN row.id AS id, a {{
  .*, trust: f.trust, only_on: f.unlanded_on[0], evidence: head([(a)-[:SAID_IN]->(o) | o.id])
}} AS assertion
"""
_CREATE = "MERGE (e:Ending {id: row.id}) ON CREATE SET e += row, e.project = $project, e.recorded_at = $now"
_OF_CLAIM = """
MATCH (a:Assertion {project: $project, slot: row.slot}) WHERE a.claim = row.claim AND a.said_at < row.said_at
  AND (row.only_on IS NULL OR a.unlanded AND a.branch = row.only_on)
RETURN properties(a) AS assertion
"""


@dataclass(frozen=True)
class _Said:
    """A statement, stored or about to be."""

    id: str
    slot: str
    claim: str
    text: str
    said_at: int
    valid_from: int
    valid_to: int
    trust: int
    role: str
    confidence: float | None = None
    evidence: str | None = None
    unlanded: bool | None = None
    branch: str | None = None
    machine: str | None = None
    # The branch on which alone it holds so far.
    only_on: str | None = None
    subject: str | None = None
    object: str | None = None
    span: Sequence[int] | None = field(default=None, compare=False)
    must_replace: bool | None = None
    # The tools that it gives up in one named place.
    leaves: tuple[str, ...] | None = None

    @property
    def is_extracted(self) -> bool:
        """Whoever calls `remember` can say what it replaces, so there the judge only raises a conflict."""
        return self.span is not None


def settle_rivals(write: Write, statements: Sequence[Statement]) -> tuple[set[str], set[str]]:
    """Call it before they are recorded. Returns those that are not to be, and the slots to refresh afterwards."""
    unwanted, ended, endings, denials = {each.id for each in statements if each.must_replace}, set[str](), [], []
    for later, group in groupby(_judged(write, statements), lambda judged: judged[1]):
        standing = {earlier: relation for earlier, _, relation in group if earlier.id not in unwanted | ended}
        overturned = list(_overturned(write, later, standing))
        if later.must_replace and any(is_sure and earlier.trust <= later.trust for earlier, is_sure in overturned):
            unwanted.remove(later.id)
        elif any(_is_an_echo(earlier, later, relation) for earlier, relation in standing.items()):
            unwanted.add(later.id)
        for earlier, is_sure in () if later.id in unwanted else overturned:
            endings.append(_ending(earlier, later, is_sure))
            if not is_sure or earlier.trust > later.trust:
                continue
            if later.valid_to == OPEN and not later.only_on:
                ended.add(earlier.id)
            # A retraction cannot wait for a landing, so across branches the ending has to do.
            may_deny = earlier.only_on == later.only_on and earlier.trust < Trust.APPROVED
            if may_deny and standing[earlier][Relation.DENIES] > _DENIES:
                denials.append(
                    {"slot": earlier.slot, "claim": earlier.claim, "said_at": later.said_at, "only_on": later.only_on}
                )
    write.each(endings, _CREATE)
    denied = retract_assertions(write, [row["assertion"] for row in write.each(denials, _OF_CLAIM)])
    return unwanted, denied | {each["slot"] for each in endings}


def _is_an_echo(earlier: _Said, later: _Said, relation: Likelihoods) -> bool:
    repeats = relation[Relation.REPEATS] > _REPEATS and not _is_for_the_rules(earlier, later)
    return repeats and later.role == Role.ASSISTANT and earlier.trust > later.trust


def _overturned(write: Write, later: _Said, standing: Mapping[_Said, Likelihoods]) -> Iterator[tuple[_Said, bool]]:
    """Each with whether that is sure. One that is left to the rules may still be the one that is meant."""
    least, doubted = (
        (_ENDS, _DOUBTS) if later.trust > Trust.AGENT else (_ENDS_WITHOUT_THE_USER, _DOUBTS_WITHOUT_THE_USER)
    )
    rivals = {earlier: chance for earlier, relation in standing.items() if (chance := overturns(relation)) > doubted}
    may_end = later.is_extracted and (later.must_replace or (later.confidence or 1) >= SURE)
    for earlier, chance in rivals.items():
        if not _is_for_the_rules(earlier, later):
            yield earlier, may_end and chance > least and _stands_out(write, earlier, rivals)


def _stands_out(write: Write, one: _Said, rivals: Mapping[_Said, float]) -> bool:
    """It is about the likeliest, and any other that is nearly as likely is about the same matter."""
    if 1 - rivals[one] > _LEAD * (1 - max(rivals.values())):
        return False
    relation = write.backend.models.extractor().relation
    close = (each for each in rivals if each != one and 1 - rivals[each] <= _LEAD * (1 - rivals[one]))
    pairs = (sorted((one, each), key=lambda said: said.said_at) for each in close)
    return all(relation(earlier.text, later.text)[Relation.COEXISTS] < _COEXISTS for earlier, later in pairs)


def _judged(write: Write, statements: Sequence[Statement]) -> list[tuple[_Said, _Said, Likelihoods]]:
    """In the order of the later ones."""
    extractor = write.backend.models.extractor()
    return [
        (earlier, later, extractor.relation(earlier.text, later.text))
        for earlier, later in sorted(set(_pairs(write, statements)), key=_in_order)
        if not are_numbered_apart(earlier.text, later.text)
    ]


def _in_order(pair: tuple[_Said, _Said]) -> tuple[int, str, str]:
    earlier, later = pair
    return later.said_at, later.id, earlier.id


def _is_for_the_rules(earlier: _Said, later: _Said) -> bool:
    """Where two triples share a subject or an object, their roles and scopes say more than the judge can."""
    both_name_one = earlier.object is not None and later.object is not None
    shares_one = earlier.object in (later.object, *(later.leaves or ())) or earlier.subject == later.subject
    return both_name_one and shares_one


def _ending(earlier: _Said, later: _Said, is_sure: bool) -> Row:
    return {
        "id": derived_id("end", later.id, earlier.claim),
        "slot": earlier.slot,
        "claim": earlier.claim,
        "by": later.id,
        "trust": later.trust,
        "at": max(later.valid_from, earlier.valid_from + 1),
        # After an exception with an end, the earlier fact holds again.
        "until": later.valid_to,
        "inferred": True,
        "guessed": None if is_sure else True,
        **stamp_of(vars(later)),
    }


def _pairs(write: Write, statements: Sequence[Statement]) -> Iterator[tuple[_Said, _Said]]:
    """Each with the few facts that are nearest to it, the earlier of the two first."""
    own = {each.id: _said(each, write.project) for each in statements}
    write.embed([each.text for each in own.values()])
    for one, other in (*_near_in_store(write, own), *_near_each_other(write, list(own.values()))):
        earlier, later = sorted((one, other), key=lambda each: each.said_at)
        is_one_breath = earlier.said_at == later.said_at or earlier.evidence == later.evidence is not None
        if not is_one_breath and earlier.claim != later.claim and later.valid_from < earlier.valid_to:
            yield earlier, later


def _near_in_store(write: Write, own: dict[str, _Said]) -> Iterator[tuple[_Said, _Said]]:
    rows = [
        {"id": each.id, "at": each.said_at, "lucene": _lucene(write.project, each.text)}
        | {"vector": write.vectors[each.text].tolist() if each.text in write.vectors else None}
        for each in own.values()
    ]
    dialect, has_vectors = write.backend.graph.dialect, any(row["vector"] for row in rows)
    search = f"{_by_words(dialect)} UNION {_by_meaning(dialect)}" if has_vectors else _by_words(dialect)
    for row in write.run(_NEAR.format(search=search), rows=rows, kinds=list(FactKind)) if rows else ():
        yield own[row["id"]], _Said(**{name: row["assertion"].get(name) for name in _Said.__dataclass_fields__})


def _by_words(dialect: Dialect) -> str:
    return f"""{dialect.matching("row.lucene")}
    WITH p WHERE score > 0 AND p.recorded_to = $OPEN AND p.valid_to > row.at RETURN p LIMIT {_COMPARED}"""


def _by_meaning(dialect: Dialect) -> str:
    current = "p.project = $project AND p.kind IN $kinds AND p.recorded_to = $OPEN AND p.valid_to > at"
    return f"""WITH row.vector AS vector, row.at AS at WHERE vector IS NOT NULL
    {dialect.nearest("vector", current, "row.lucene", _COMPARED)}
    WITH p WHERE 2 * similarity - 1 > {_LEAST_COSINE} RETURN p"""


def _near_each_other(write: Write, said: Sequence[_Said]) -> Iterator[tuple[_Said, _Said]]:
    """The indexes do not yet hold what comes in the same batch."""
    terms = {each.id: set(subject_terms(each.text)) for each in said}
    for later in said:
        before = [each for each in said if each.said_at < later.said_at]
        shared = {each: len(terms[each.id] & terms[later.id]) / (len(terms[each.id]) + 1) for each in before}
        yield from ((each, later) for each in _best(shared, 0))
        if (vector := write.vectors.get(later.text)) is not None:
            cosines = {each: float(write.vectors[each.text] @ vector) for each in before if each.text in write.vectors}
            yield from ((each, later) for each in _best(cosines, _LEAST_COSINE))


def _best(scores: dict[_Said, float], above: float) -> list[_Said]:
    return sorted((each for each in scores if scores[each] > above), key=lambda each: -scores[each])[:_COMPARED]


def _said(statement: Statement, project: str) -> _Said:
    draft, unlanded = statement.draft, is_unlanded(statement, project)
    return _Said(
        statement.id,
        **slot_and_claim(draft),
        text=sentence_of(draft),
        said_at=statement.said_at,
        valid_from=statement.said_at if draft.valid_from is None else draft.valid_from,
        valid_to=OPEN if draft.valid_to is None else draft.valid_to,
        trust=int(statement.trust),
        role=statement.role,
        confidence=draft.confidence,
        evidence=draft.evidence,
        subject=draft.subject,
        object=draft.object,
        span=statement.span,
        must_replace=statement.must_replace,
        leaves=tuple(each.object for each in statement.withdraws if each.subject),
        unlanded=unlanded,
        branch=draft.branch,
        machine=statement.machine,
        only_on=draft.branch if unlanded else None,
    )


def _lucene(project: str, text: str) -> str:
    """The project's facts. Those that share a term score above 0. Terms hold no character that would end a quote."""
    of_kinds = " ".join(scope_token("kind", kind) for kind in FactKind)
    shared = " ".join(f'terms:"{term}"' for term in subject_terms(text)[:_MOST_TERMS])
    return f"+scope:{scope_token('project', project)}^0 +scope:({of_kinds})^0 {shared}"
