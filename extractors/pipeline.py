"""Text in, entities and facts out. The result depends on nothing but the observation and the names given."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from ..schema.drafts import FactDraft, Findings, FoundFact, ObservationDraft
from ..schema.settings.extraction import Extraction
from .entities.lexicon import Lexicon
from .entities.listed_names import TaughtNames
from .entities.mentions import MENTIONS_PER_TEXT, Recogniser, distinct

_NO_NAMES: Mapping[str, str] = MappingProxyType({})
_QUERY_CHARS = 2_000


class Extractor:
    def __init__(self, cache: str, settings: Extraction | None = None) -> None:
        settings = settings or Extraction()
        self._recogniser = Recogniser(Lexicon(settings.lexicons))
        self.reduced = False

    def extract(self, drafts: Sequence[ObservationDraft], known_names: Mapping[str, str] = _NO_NAMES) -> list[Findings]:
        """`known_names` gives the kind of each name that the project has taught."""
        taught = TaughtNames(known_names)
        return [Findings(self._recogniser.mentions(draft, taught)) for draft in drafts]

    def interpret(self, text: str, said_at: int) -> FoundFact:
        """The one fact that a text given to `remember` states."""
        about = tuple(self.query_entities(text))
        return FoundFact(FactDraft(text=text, said_at=said_at, about=about), (0, len(text)))

    def query_entities(self, text: str) -> list[str]:
        found = self._recogniser.names(text[:_QUERY_CHARS], TaughtNames({}), edited=True, eager=True)
        return [mention.name for mention in distinct(named.mention for named in found)][:MENTIONS_PER_TEXT]
