"""Text in, entities and facts out. The result depends on nothing but the observation and the names given."""

import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from types import MappingProxyType

from ..schema.drafts import FactDraft, Findings, FoundFact, Mention, ObservationDraft
from ..schema.errors import SetupError
from ..schema.settings import Extraction
from . import plugins, spacy_model
from .entities.lexicon import Lexicon
from .entities.listed_names import TaughtNames, technology_mention
from .entities.mentions import Recogniser, distinct
from .facts.finder import FactFinder, Reading
from .facts.grammar import Grammar
from .facts.whole import as_one_fact

_NO_NAMES: Mapping[str, str] = MappingProxyType({})
_log = logging.getLogger(__name__)


class Extractor:
    """`zone` is the one in which dates in the text are read; None stands for the machine's."""

    def __init__(self, cache: str, settings: Extraction | None = None, zone: tzinfo | None = None) -> None:
        self._cache, self._settings, self._zone = cache, settings or Extraction(), zone
        # A slip in the user's lexicon must not hold up every write.
        self.lexicon_problem: str | None = None
        try:
            self._lexicon = Lexicon(self._settings.lexicons)
        except SetupError as error:
            self._lexicon, self.lexicon_problem = Lexicon(), str(error)
        self._recogniser = Recogniser(self._lexicon)
        self._taught = (dict[str, str](), TaughtNames({}))
        self._loading = threading.Lock()
        self._loaded = False
        self._grammar: Grammar | None = None
        built_in: dict[str, plugins.Extract] = {"entities": self._entities, "facts": self._facts}
        self._extractors = {name: each for name, each in built_in.items() if name not in self._settings.disabled}
        self._extractors |= plugins.installed({*self._settings.disabled, *built_in})

    @property
    def reduced(self) -> bool:
        """Whether the spaCy model was wanted and could not be had. False until that is known."""
        return self._loaded and self._grammar is None and self._settings.spacy_model != spacy_model.WITHOUT

    def warm(self) -> Grammar | None:
        """Loads the spaCy model, and fetches it first if need be. It is tried once."""
        with self._loading:
            if not self._loaded:
                try:
                    model = spacy_model.fetch(self._cache, self._settings.spacy_model)
                    unmistakable = sorted(self._lexicon.spellings.keys() - self._lexicon.ordinary)
                    self._grammar = Grammar(model, unmistakable) if model else None
                except (SetupError, OSError, ValueError, ImportError) as error:
                    _log.warning("Extraction is reduced. %s", error)
                self._loaded = True
        return self._grammar

    def extract(self, drafts: Sequence[ObservationDraft], known_names: Mapping[str, str] = _NO_NAMES) -> list[Findings]:
        """`known_names` gives the kind of each name that the project has taught."""
        results = [plugins.run(name, extract, drafts, known_names) for name, extract in self._extractors.items()]
        return [
            Findings(
                distinct(mention for result in results for mention in result[index].mentions),
                [fact for result in results for fact in result[index].facts],
            )
            for index in range(len(drafts))
        ]

    def interpret(self, text: str, said_at: int, known_names: Mapping[str, str] = _NO_NAMES) -> FoundFact:
        """The one fact that a text given to `remember` states. Its text is always the one given."""
        draft, finder = ObservationDraft(text, at=said_at), self._finder(known_names)
        mentions = self.mentions(text, known_names)
        plain = FoundFact(FactDraft(text, said_at=said_at, about=tuple(m.name for m in mentions)), (0, len(text)))
        try:
            (readings,) = finder.read([draft])
            found = as_one_fact(plain, finder.facts(draft, readings), readings)
        except Exception:
            _log.exception("A fact could not be interpreted, and is kept as it was given.")
            found = plain
        return replace(found, mentions=tuple(distinct([*mentions, *self._technologies_in([found])])))

    def readings(self, draft: ObservationDraft, known_names: Mapping[str, str] = _NO_NAMES) -> list[Reading]:
        """What became of each clause, for explaining."""
        return self._finder(known_names).read([draft])[0]

    def mentions(self, text: str, known_names: Mapping[str, str] = _NO_NAMES) -> list[Mention]:
        return self._recogniser.mentions(ObservationDraft(text), self._names(known_names))

    def canonical(self, name: str) -> Mention | None:
        """The technology that has this name or alias."""
        technology = self._lexicon.find(name)
        return technology_mention(technology) if technology else None

    def _entities(self, drafts: Sequence[ObservationDraft], known_names: Mapping[str, str]) -> list[Findings]:
        taught = self._names(known_names)
        return [Findings(self._recogniser.mentions(draft, taught)) for draft in drafts]

    def _facts(self, drafts: Sequence[ObservationDraft], known_names: Mapping[str, str]) -> list[Findings]:
        finder = self._finder(known_names)
        found = [finder.facts(draft, readings) for draft, readings in zip(drafts, finder.read(drafts), strict=True)]
        return [Findings(self._named_in(facts, self._names(known_names)), facts) for facts in found]

    def _named_in(self, facts: Sequence[FoundFact], taught: TaughtNames) -> list[Mention]:
        """A fact shows that "black" was the formatter, and is worth asking spaCy who "Dana" is."""
        mentions = self._technologies_in(facts)
        for fact in facts:
            text = fact.draft.text or ""
            unknown = [n.mention for n in self._recogniser.names(text, taught, edited=False) if n.mention.kind is None]
            if unknown and self._grammar:
                kinds = self._grammar.kinds_of_names(text)
                mentions += [replace(mention, kind=kinds.get(mention.name)) for mention in unknown]
        return mentions

    def _technologies_in(self, facts: Sequence[FoundFact]) -> list[Mention]:
        names = [name for fact in facts for name in (fact.draft.subject, fact.draft.object, *fact.draft.about) if name]
        return [mention for name in names if (mention := self.canonical(name)) and mention.name == name]

    def _finder(self, known_names: Mapping[str, str]) -> FactFinder:
        return FactFinder(self._lexicon, self._recogniser, self._names(known_names), self.warm, self._zone)

    def _names(self, known_names: Mapping[str, str]) -> TaughtNames:
        if not known_names:
            return TaughtNames({})
        given, taught = self._taught
        if given != known_names:
            given, taught = self._taught = dict(known_names), TaughtNames(known_names)
        return taught
