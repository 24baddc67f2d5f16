"""The role of a tool that the lexicon lacks, from the job that the sentence gives it: "we lint with X"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..entities.lexicon import Lexicon, Use
from .wording import word_set

ROLE_NOUNS = word_set("suite tool tooling framework library lib stack provider solution vendor tracker")
_ECOSYSTEM_WORDS = {"javascript": ("js", "ts", "typescript", "node"), "jvm": ("java", "kotlin"), "go": ("golang",)}
# Without these, the name of a role is its job: "payment provider", "logging library".
_PROVIDERS = word_set("tool library lib provider service")
# "Built with", "written in" and "hosted on" are said of far more than the role of that name.
_TOO_BROAD = frozenset({("build",), ("use",), ("cli",), ("design",), ("push",), ("cloud",), ("comput",)})
_SUFFIX = re.compile(r"(?<=\w{3})(?:ing|ment|ion|ed|er|or|e|s)$")
_LONGEST_JOB_WORDS = 3


def use_for_job(lexicon: Lexicon, words: Sequence[str]) -> Use | None:
    """`words` end with the job, as a noun or a verb: "python linter", "errors track", "error tracking"."""
    job = _job(words)
    for length in range(_LONGEST_JOB_WORDS, 0, -1):
        if uses := _uses_by_job(lexicon).get(job[-length:]):
            said = {word.lower() for word in words}
            named = (use for use in uses if not said.isdisjoint(ecosystem_words(use)))
            return next(named, uses[0] if len(uses) == 1 else Use(uses[0].category))
    return None


def ecosystem_words(use: Use) -> tuple[str, ...]:
    return use.ecosystem, *_ECOSYSTEM_WORDS.get(use.ecosystem, ())


@lru_cache(maxsize=2)
def _uses_by_job(lexicon: Lexicon) -> dict[tuple[str, ...], list[Use]]:
    found: dict[tuple[str, ...], list[Use]] = {}
    for use in dict.fromkeys(use for technology in lexicon.spellings.values() for use in technology.uses):
        if (job := _job(use.category.name.split())) not in _TOO_BROAD:
            found.setdefault(job, []).append(use)
    return found


def _job(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(_stem(word.lower()) for word in words if word.lower() not in _PROVIDERS)


def _stem(word: str) -> str:
    """The same for "format", "formatter", "formatted" and "formatting"."""
    while (shorter := _SUFFIX.sub("", word)) != word:
        word = shorter
    return re.sub(r"(\w)\1$", r"\1", word)
