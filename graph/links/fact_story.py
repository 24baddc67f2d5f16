"""How a decision came about and what became of it, with the facts that it replaced and those that replaced it."""

from collections.abc import Iterator, Sequence

from ...extractors.exchanges.words import subject_terms
from ...schema.limits import check_count
from ...schema.rows import FactRow
from ..queries import provenance
from ..queries.exchanges import exchanges_by_id
from ..queries.view import View
from .chapters import Chapter, IsOnIt, most_telling, sentences_of, taken_back, turns_of
from .code import Code, Codes, errors_behind
from .impact import revisits_of
from .troubles import as_troubles

_MOST_FACTS = 20
# A sentence is on a fact's subject if it has so many of the fact's telling words, or all of them.
_SHARED_TERMS = 3
_STATED, _CARRIED_OUT, _REPEATED, _REVISITED = 4, 3, 2, 1


def story_of_fact(view: View, fact: FactRow, undone: bool, first: int) -> list[Chapter]:
    """The `first` most telling chapters, oldest first."""
    check_count("first", first)
    line = sorted(_succession(view, fact), key=lambda each: (each["valid_from"], each["recorded_from"]))
    codes = Codes(view, [each["version_id"] for each in line]).of
    wanted = {each.exchange for code in codes.values() for each in code.settings if each.exchange}
    exchanges = exchanges_by_id(view, sorted(wanted | {each.id for code in codes.values() for each in code.commits}))
    chapters: dict[str, Chapter] = {}

    def chapter(key: str, at: int, why: str, weight: int) -> Chapter:
        found = chapters.setdefault(key, Chapter(at, why, exchanges.get(key), weight=weight))
        if weight > found.weight:
            found.at, found.why, found.weight = at, why, weight
        return found

    for each in line:
        code = codes.get(each["version_id"]) or Code(each, (), each["said_at"], ())
        said = [(setting.exchange, setting.at) for setting in code.settings if setting.exchange in exchanges]
        home, *again = [(key, at) for key, at in said if key] or [(each["id"], each["valid_from"])]
        stated = chapter(*home, "Stated.", _STATED + (each["id"] == fact["id"]))
        stated.facts.append(each)
        known = {trouble.failure["id"] for trouble in stated.troubles}
        stated.troubles += as_troubles(view, [error for error in errors_behind(view, code) if error["id"] not in known])
        for key, at in again:
            chapter(key, at, "Stated again.", _REPEATED)
        for commit in (commit for commit in code.commits if commit.id in exchanges):
            chapter(commit.id, commit.at, "Carried it out.", _CARRIED_OUT).revert = commit.revert and commit.revert[0]
    is_on_it = _on_the_subject_of(line)
    found = [*chapters.values(), *_revisits(view, line, chapters, is_on_it)]
    return most_telling(view, taken_back(view, found) if undone else found, first, is_on_it)


def _succession(view: View, fact: FactRow) -> list[FactRow]:
    """Itself, all that led up to it and all that followed from it, the nearest first."""
    found, earlier, later = {fact["id"]: fact}, [fact], [fact]
    while (earlier or later) and len(found) < _MOST_FACTS:
        replaced = provenance.replaced(view, [each["id"] for each in earlier], _MOST_FACTS)
        replacing = provenance.replaced_by(view, [each["version_id"] for each in later], _MOST_FACTS)
        earlier, later = (
            [each for rows in side.values() for each in rows if found.setdefault(each["id"], each) is each]
            for side in (replaced, replacing)
        )
    return list(found.values())[:_MOST_FACTS]


def _on_the_subject_of(facts: Sequence[FactRow]) -> IsOnIt:
    subjects = [terms for fact in facts if (terms := set(subject_terms(fact["text"])))]

    def is_on_it(sentence: str) -> bool:
        said = set(subject_terms(sentence))
        return any(len(said & terms) >= min(_SHARED_TERMS, len(terms)) for terms in subjects)

    return is_on_it


def _revisits(view: View, facts: Sequence[FactRow], told: dict[str, Chapter], is_on_it: IsOnIt) -> Iterator[Chapter]:
    """An exchange covers more than one fact, so a later one counts only from a sentence on this subject."""
    later = {each["id"]: each for fact in facts for each in revisits_of(view, fact) if each["id"] not in told}
    began = min(chapter.at for chapter in told.values())
    for key, turns in turns_of(view, list(later)).items():
        since = (turn for turn in turns if turn["at"] > began)
        if turn := next((turn for turn in since if any(map(is_on_it, sentences_of(turn)))), None):
            yield Chapter(turn["at"], "Came back to it.", later[key], weight=_REVISITED)
