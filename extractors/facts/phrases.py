"""Noun phrases: the thing that a statement names, and the subject and qualifiers that say where it holds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...schema.drafts import PROJECT_SUBJECT, Withdrawal
from ..entities.lexicon import Lexicon, Technology, Use
from ..entities.listed_names import TaughtNames
from ..entities.mentions import Recogniser
from ..entities.proper_names import is_common
from ..mask import MASK
from .grammar import Grammar
from .roles import ROLE_NOUNS, ecosystem_words
from .wording import base_form, masked, parts, pattern, says, singular, without, word_set

PREPOSITION = (
    "in|on|for|at|to|from|with|without|via|through|by|as|across|within|inside|under|per|of|into|onto|before|after"
    "|during|when|whenever|while|over|using|behind|against"
)
VERSION = r"v?\d+(?:\.(?:\d+|x)){0,3}\+?"
_ARTICLES = pattern(r"\b(?:the|a|an|our|my|your|all(?: of)?|each|every|any|both|its|whole|entire)\b(?![-./])|'s\b")
_PREPOSITIONS = pattern(rf"(?:^|,? )({PREPOSITION}) |, ")
_HEAD_AND_TAIL = pattern(rf"(?P<head>.+?)(?P<tail>,? (?:{PREPOSITION}|locally)\b(?!-).*)?")
_VERSIONED = pattern(rf"(?P<name>.+?)(?: version |[ @]|==)(?P<version>{VERSION})(?: LTS)?")
_WHOLE_PROJECT = pattern(
    r"(?:we|i|you|us|here|team|everything|(?:this )?(?:repo|repository|monorepo|project|codebase|code base))?"
)
_POINTING = pattern(
    r"""\b(?:it|this|that|these|those|they|them|their|he|she|one|ones|there|what|which|who|something|anything
    |nothing|same|other|another|above|below|former|latter|both|such|some|me|so|here|now)\b(?![-./])"""
)
# A noun phrase with one of these in it is really a clause.
_CLAUSAL = pattern(
    r"""\b(?:is|are|was|were|be|been|has|have|had|do|does|did|not|no|will|would|can|should|must|we|i|you|if|but
    |because|about|then|than|how|why|where|when|until|let|need|want|sure)\b(?![-./])|[=;:!?(){}<>|](?:\s|$)
    |^(?:and|or|most|almost|nearly)\b|&$|→|\b(?:and|or)$"""
)
_ENVIRONMENTS = {
    "prod": "production", "production": "production", "staging": "staging", "dev": "development",
    "development": "development", "local": "local", "locally": "local", "qa": "QA", "sandbox": "sandbox",
}  # fmt: skip
_SUBJECT_ALIASES = {
    "documentation": "docs", "docs site": "docs", "documentation site": "docs", "logging": "logs", "testing": "tests",
    "authentication": "auth", "deployments": "deploys", "deployment": "deploys", "configuration": "config",
    "front end": "frontend", "front-end": "frontend", "back end": "backend", "back-end": "backend", "db": "database",
    "alerting": "alerts", "pull requests": "PRs", "pull request": "PRs", "pr": "PRs", "code review": "code reviews",
}  # fmt: skip
_GENERIC_NOUNS = word_set(
    "library lib package module tool framework server service instance cluster dependency bucket container runner "
    "function database db api sdk client"
)
_COINED = re.compile(r"[^\W\d][\w./-]*(?<!\w{3}ing)(?<!ed)")
_DERIVED = pattern(r"^\d|(?:ed|ing|able|ible|less|ous|ive|ish|ful|([^aeiou])\1y|[^aeiouf]ky|ey|wn)$")
# Abbreviations and plurals are more often techniques than tools: "LRU", "webhooks".
_JARGON = pattern(r"\w{1,4}|\w+(?<![jsiu])s")
_LONGEST_PHRASE_WORDS = 5


@dataclass(frozen=True, slots=True)
class Thing:
    name: str
    kind: str | None = None
    technology: Technology | None = None
    version: str = ""
    # Whether it is a name, and not a description such as "the retry loop".
    named: bool = True
    # A description without an article, such as "feature branches", is of a kind of thing and not of one in the code.
    generic: bool = False

    @property
    def is_tool(self) -> bool:
        return self.kind in ("technology", "package", "service")


@dataclass(frozen=True, slots=True)
class Scope:
    subject: str = PROJECT_SUBJECT
    qualifiers: tuple[str, ...] = ()
    # Words that only restated the object's role, such as "dependencies", and were left out.
    restated: tuple[str, ...] = ()

    def predicate(self, base: str) -> str:
        return f"{base} ({', '.join(self.qualifiers)})" if self.qualifiers else base

    def withdrawals(self, name: str, predicate: str | None = None) -> tuple[Withdrawal, ...]:
        words = " ".join(part for part in (self.subject, *self.qualifiers) if part != PROJECT_SUBJECT)
        if words or not self.restated:
            return (Withdrawal(name, words or None, predicate),)
        return Withdrawal(name, PROJECT_SUBJECT, predicate), Withdrawal(name, " ".join(self.restated), predicate)


def bare(phrase: str) -> str:
    return without(_ARTICLES, phrase).strip(" ,")


def unquoted(phrase: str) -> str:
    return re.sub(r"[`\"“”]|^'|'$", "", phrase).strip()


def without_backend(phrase: str) -> str:
    """A "queue backend" is the queue. "The backend" alone is a part of the project."""
    return re.sub(r"(?<=\w)(?<!\bthe) backend$", "", phrase)


def head_and_tail(phrase: str) -> tuple[str, str]:
    """ "Redis for sessions" is "Redis" and "for sessions"."""
    found = parts(_HEAD_AND_TAIL, phrase.strip())
    return (found["head"], found["tail"].strip(" ,")) if found else ("", "")


def is_project(phrase: str) -> bool:
    return _WHOLE_PROJECT.fullmatch(bare(phrase)) is not None


def is_noun_phrase(phrase: str) -> bool:
    """Short, and meaningful without the conversation around it."""
    if is_project(phrase):
        return True
    short = len(masked(bare(phrase)).split()) <= _LONGEST_PHRASE_WORDS
    return short and not says(_POINTING, phrase) and not says(_CLAUSAL, phrase)


def prepositional(text: str) -> list[tuple[str, str]]:
    """The text cut at its prepositions, each phrase with the one before it."""
    cuts = list(_PREPOSITIONS.finditer(masked(text)))
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    words = ["", *((cut[1] or "").lower() for cut in cuts)]
    return [(word, text[start:end]) for word, start, end in zip(words, starts, ends, strict=True) if text[start:end]]


class Phrases:
    def __init__(
        self, lexicon: Lexicon, recogniser: Recogniser, taught: TaughtNames, grammar: Callable[[], Grammar | None]
    ) -> None:
        self.lexicon, self._recogniser, self._taught, self._grammar = lexicon, recogniser, taught, grammar

    def is_unlisted_tool(self, thing: Thing) -> bool:
        """A name that the lexicon lacks, and that is no English word either: not "huge", "garbage" or "read-only"."""
        if thing.technology or not thing.named or thing.kind not in (None, "package", "symbol") or " " in thing.name:
            return False
        if _JARGON.fullmatch(thing.name):
            return False
        words = re.findall(r"[^\W_]+", thing.name.lower())
        grammar = self._grammar()
        return grammar is not None and any(
            grammar.english.isdisjoint((word, singular(word), base_form(word))) and not says(_DERIVED, word)
            for word in words
        )

    def thing(self, phrase: str) -> Thing | None:
        if listed := self._listed(unquoted(phrase)):
            return listed
        written = bare(phrase)
        name = unquoted(written)
        if not name or MASK in name or is_project(phrase) or not is_noun_phrase(phrase):
            return None
        if listed := self._listed(name):
            return listed
        if (versioned := parts(_VERSIONED, name)) and (thing := self.thing(versioned["name"])) and thing.named:
            return Thing(thing.name, thing.kind, thing.technology, versioned["version"].removeprefix("v"))
        names = self._recogniser.technical_names(name, self._taught, eager=True)
        if len(names) == 1 and names[0].start == 0 and names[0].end >= len(name.removesuffix("()")):
            return Thing(names[0].mention.name, names[0].mention.kind)
        no_article = written == phrase.strip()
        if names and names[0].mention.kind == "technology" and names[0].start == 0 and no_article:
            return Thing(name, named=len(name.split()) == 2)  # "Yarn workspaces"
        coined = " " not in name and no_article and not is_common(name) and _COINED.fullmatch(name) is not None
        quoted = name != written and len(name.split()) <= 3 and " " not in masked(written)
        capitalised = name[0].isupper() and not is_common(name.split()[0])
        return Thing(name, named=coined or quoted or capitalised, generic=no_article)

    def is_name(self, phrase: str) -> bool:
        thing = self.thing(phrase.strip(" .!"))
        return thing is not None and (thing.kind is not None or self.is_unlisted_tool(thing) or phrase[0].isupper())

    def things(self, phrase: str) -> list[Thing]:
        """The members of "Ruff, mypy and pytest", or nothing if any of them is unclear."""
        if listed := self._listed(unquoted(phrase)):
            return [listed]
        found = [self.thing(item) for item in without(_LIST_JOINT, phrase, "\0").split("\0")]
        return [thing for thing in found if thing] if all(found) else []

    def _listed(self, name: str) -> Thing | None:
        if technology := self.lexicon.find(name) or self.lexicon.find_misspelt(name):
            return Thing(technology.name, "technology", technology)
        if taught := self._taught.get(name):
            return Thing(taught.name, taught.kind)
        if (technology := self.lexicon.find(name.removesuffix("s"))) and _is_plural_of(name, technology):
            return Thing(technology.name, "technology", technology)  # "JWTs"
        rest, _, noun = name.rpartition(" ")
        if rest and (technology := self.lexicon.find(rest)):
            cues = {cue for use in technology.uses for cue in use.category.cues}
            if noun.lower() in cues or singular(noun.lower()) in _GENERIC_NOUNS:
                return Thing(technology.name, "technology", technology)
        return None

    def scope(self, subject: str, tail: str = "", use: Use | None = None) -> Scope | None:
        """Every word that narrows a statement goes into its subject or a qualifier, so unlike ones stay apart."""
        phrases = prepositional(subject) + sorted(prepositional(tail), key=lambda each: each[0] != "in")
        if subject.lower().startswith("its ") or not all(is_noun_phrase(phrase) for _, phrase in phrases):
            return None
        cues = {*use.category.cues, *ROLE_NOUNS, *ecosystem_words(use)} if use else set()
        subjects, qualifiers, restated = [], [], []
        for preposition, phrase in phrases:
            words = unquoted(bare(phrase)).split()
            places = [_ENVIRONMENTS[word.lower()] for word in words if word.lower() in _ENVIRONMENTS]
            rest = [w for w in words if w.lower() not in _ENVIRONMENTS and not (places and w.lower() in _PLACE_NOUNS)]
            qualifiers += places
            if is_project(" ".join(rest)):
                continue
            if all(word.lower() in cues for word in without_backend(" ".join(rest)).split()):
                restated += [word.lower() for word in rest]
            elif preposition in ("", "in", "for", "of", "on", "across", "within", "inside"):
                subjects.append(self._spelt(rest))
            else:
                qualifiers.append(f"{preposition} {self._spelt(rest)}".lower())
        if not subjects and qualifiers and qualifiers[0] in _ENVIRONMENTS.values() and use is not None:
            subjects.append(qualifiers.pop(0))
        qualifiers += [each.lower() for each in subjects[1:]]
        return Scope(subjects[0] if subjects else PROJECT_SUBJECT, tuple(sorted(set(qualifiers))), tuple(restated))

    def _spelt(self, words: Sequence[str]) -> str:
        name = " ".join(words)
        name = _SUBJECT_ALIASES.get(name.lower(), name)
        technology = self.lexicon.find(name)
        if technology and (name.lower() not in self.lexicon.ordinary or not is_common(name)):
            return technology.name
        return name[0].lower() + name[1:] if name[1:].islower() and is_common(words[0]) else name


_LIST_JOINT = pattern(r",? (?:and|&|\+|plus) |, ")
_PLACE_NOUNS = ("env", "environment", "environments")


def _is_plural_of(name: str, technology: Technology) -> bool:
    return len(name) > 3 and name.upper() == f"{technology.name}S" and not is_common(name)
