"""Names that are looked up: the lexicon's technologies, and what a project has taught."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ...schema.drafts import Mention
from ...schema.names import entity_key
from .lexicon import Lexicon, Technology
from .proper_names import is_common
from .spans import Named

# Accented letters belong to a word. Scripts without spaces do not, so that a name is found among them.
_LETTER = r"0-9A-Za-z_\u00c0-\u052f"
_WORD = re.compile(rf"[.@]?[{_LETTER}]+(?:[./:-][{_LETTER}]+)*(?:\+\+|#)?")
_LONGEST_NAME_WORDS = 6
_USED = re.compile(r"\b(?:us(?:e|es|ing)|via|install(?:ed)?|written in|(?:switch|migrat|mov)\w+ (?:from|to)) $", re.I)
_SENTENCE_START = re.compile(r"(?:^|[\n.!?:*#|-])\s*$")
# After "use", these are still far more often the ordinary word.
_RARELY_NAMES = frozenset({"make", "go", "c", "rest", "fetch", "requests", "node", "windows", "lambda", "linear"})


class Phrases:
    """Finds the longest listed phrase at each word."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = frozenset(keys)
        self._longest: dict[str, int] = {}
        for key in self._keys:
            if words := _WORD.findall(key):
                self._longest[words[0]] = min(max(self._longest.get(words[0], 0), len(words)), _LONGEST_NAME_WORDS)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        if not self._keys:
            return
        for word in _WORD.finditer(text):
            if count := self._longest.get(word.group().lower()):
                ends = [word.end()]
                while len(ends) < count and (following := _WORD.search(text, ends[-1], ends[-1] + 60)):
                    ends.append(following.end())
                for end in reversed(ends):
                    if (key := entity_key(text[word.start() : end])) in self._keys:
                        yield word.start(), end, key
                        break


def technology_mention(technology: Technology) -> Mention:
    return Mention(technology.name, "technology", tuple(technology.aliases))


class Technologies:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._phrases = Phrases(lexicon.spellings)

    def find(self, text: str, eager: bool = False) -> Iterator[Named]:
        """`eager` also takes spellings that are ordinary words, for text that is known to be about tools."""
        for start, end, key in self._phrases.find(text):
            if key not in self._lexicon.ordinary or (eager and not is_common(key)) or _marked(text, start, end):
                yield Named(start, end, technology_mention(self._lexicon.spellings[key]))


def _marked(text: str, start: int, end: int) -> bool:
    """Whether backticks, a capital or the words before it show that an ordinary word is used as a name."""
    written, before = text[start:end], max(0, start - 16)
    if text[start - 1 : start] == "`" == text[end : end + 1] and not is_common(written):
        return True
    if written[0].isupper() and len(written) > 1:
        return not (is_common(written) and _SENTENCE_START.search(text, before, start))
    return written.lower() not in _RARELY_NAMES and _USED.search(text, before, start) is not None


class TaughtNames:
    """`names` gives each name its kind."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._mentions = {entity_key(name): Mention(name, kind or None) for name, kind in names.items()}
        self._phrases = Phrases(key for key in self._mentions if len(key) > 2 and not is_common(key))

    def get(self, spelling: str) -> Mention | None:
        return self._mentions.get(entity_key(spelling))

    def find(self, text: str) -> Iterator[Named]:
        return (Named(start, end, self._mentions[key]) for start, end, key in self._phrases.find(text))
