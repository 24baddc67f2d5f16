"""Text in, entities and facts out. The result depends on nothing but the observation and the names given."""

import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import lru_cache
from types import MappingProxyType

from ..schema.drafts import FactDraft, Findings, FoundFact, Mention, ObservationDraft
from ..schema.errors import SetupError
from ..schema.kinds import Role
from ..schema.settings import Extraction
from . import plugins, spacy_model
from .entities.lexicon import Lexicon
from .entities.listed_names import TaughtNames, technology_mention
from .entities.mentions import Recogniser, distinct
from .facts import answers
from .facts.answers import Agreement
from .facts.finder import FactFinder
from .facts.grammar import Grammar
from .facts.judge.networks import Judge
from .facts.judge.verdicts import JudgedTurn, Relation, unjudged
from .facts.prose import sentences_of

_NO_NAMES: Mapping[str, str] = MappingProxyType({})
_SCANNED_CHARS = 20_000
# A reply is read with the turn before it, which was mostly judged a moment ago. Two batches have to fit.
_TURNS_KEPT = 1_024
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
        self._loading, self._loading_judge = threading.Lock(), threading.Lock()
        self._loaded = False
        self._grammar: Grammar | None = None
        self._judge: Judge | None = None
        self._judge_tried = False
        self.judged = lru_cache(_TURNS_KEPT)(self._judged)
        self._closely = lru_cache(_TURNS_KEPT)(self._judged_closely)
        self.relation = lru_cache(_TURNS_KEPT)(self._relation)
        built_in: dict[str, plugins.Extract] = {"entities": self._entities, "facts": self._facts}
        self._extractors = {name: each for name, each in built_in.items() if name not in self._settings.disabled}
        self._extractors |= plugins.installed({*self._settings.disabled, *built_in})

    @property
    def reduced(self) -> bool:
        """Whether a model was wanted and could not be had. False until that is known."""
        lacks_spacy = self._loaded and self._grammar is None and self._settings.spacy_model != spacy_model.WITHOUT
        return lacks_spacy or self.lacks_judge

    @property
    def lacks_judge(self) -> bool:
        return self._judge_tried and self._judge is None

    def judge(self) -> Judge | None:
        """Loads the networks, and fetches their base first if need be. It is tried once."""
        with self._loading_judge:
            if not self._judge_tried and "facts" in self._extractors:
                try:
                    self._judge = Judge(self._cache, self._lexicon)
                except SetupError as error:
                    _log.warning("No facts are found for now. %s", error)
                self._judge_tried = True
        return self._judge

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

    def extract(
        self, drafts: Sequence[ObservationDraft], known_names: Mapping[str, str] = _NO_NAMES, doubtful: bool = False
    ) -> list[Findings]:
        """`known_names` gives the kind of each name that the project has taught. See `FoundFact` for `doubtful`."""
        results = [plugins.run(name, extract, drafts, known_names) for name, extract in self._extractors.items()]
        return [
            Findings(
                distinct(mention for result in results for mention in result[index].mentions),
                [fact for result in results for fact in result[index].facts if doubtful or not fact.must_replace],
            )
            for index in range(len(drafts))
        ]

    def interpret(self, text: str, said_at: int, known_names: Mapping[str, str] = _NO_NAMES) -> FoundFact:
        """The one fact that a text given to `remember` states. Its text is always the one given."""
        draft, mentions = ObservationDraft(text, at=said_at), self.mentions(text, known_names)
        try:
            found = self._finder(known_names).whole(draft, self.judged(Role.USER, text).sentences)
        except Exception:
            _log.exception("A fact could not be interpreted, and is kept as it was given.")
            found = FoundFact(FactDraft(text, said_at=said_at, about=tuple(m.name for m in mentions)), (0, len(text)))
        return replace(found, mentions=tuple(distinct([*mentions, *self._technologies_in([found])])))

    def answer(self, question: str, said: str, reply: str, aside: str = "") -> answers.Answer:
        """What the user's `reply` makes of what the agent `said` to the `question`, perhaps after an `aside`."""
        try:
            judged = self.judged(Role.USER, reply)
            if self._judge and answers.may_answer(judged):
                if not answers.may_accept(judged):
                    return answers.answer(question, self.judged(Role.ASSISTANT, said), judged, aside)
                offer = self._closely(said)
                return answers.answer(question, offer, replace(judged, reply=self._judge.reply(offer, judged)), aside)
        except Exception:
            _log.exception("A reply could not be read. `everwhen reextract` tries it again.")
        return answers.Answer()

    def is_still_open(self, offer: str, aside: str, answered: str, reply: str) -> bool:
        """Whether the `reply` is to the agent's `offer`, though a question and its answer have come between."""
        return (
            answers.may_be_an_aside(aside, reply)
            and answers.may_answer(self.judged(Role.USER, reply))
            and answers.leaves_open(self._closely(offer), aside, self._closely(answered))
        )

    def refuses(self, reply: str) -> bool:
        return answers.is_a_no(self.judged(Role.USER, reply))

    def quotes_others(self, prompt: str) -> bool:
        """Whether it brings in somebody else's words, or supposes something."""
        return any(each.is_foreign for each in self.judged(Role.USER, prompt).sentences)

    def agreed(self, agreement: Agreement, known_names: Mapping[str, str] = _NO_NAMES) -> FoundFact:
        return self._finder(known_names).agreed(agreement)

    def confirmed(self, said: ObservationDraft, known_names: Mapping[str, str] = _NO_NAMES) -> list[FoundFact]:
        return self._finder(known_names).confirmed(said, self._closely(said.text))

    def _relation(self, earlier: str, later: str) -> Mapping[Relation, float]:
        judge = self.judge()
        return judge.relation(earlier, later) if judge else dict.fromkeys(Relation, 0)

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
        readable = (draft if draft.extract and draft.role != Role.TOOL else None for draft in drafts)
        found = [finder.facts(draft, self.judged(draft.role, draft.text)) if draft else [] for draft in readable]
        return [Findings(self._named_in(facts, self._names(known_names)), facts) for facts in found]

    def _judged(self, role: Role, text: str) -> JudgedTurn:
        judge, sentences = self.judge(), sentences_of(text[:_SCANNED_CHARS])
        return judge.turn(role, sentences) if judge else unjudged(sentences)

    def _judged_closely(self, said: str) -> JudgedTurn:
        judge, turn = self.judge(), self.judged(Role.ASSISTANT, said)
        return judge.closely(turn) if judge else turn

    def _named_in(self, facts: Sequence[FoundFact], taught: TaughtNames) -> list[Mention]:
        """A fact shows that "black" was the formatter, and is worth asking spaCy who "Dana" is."""
        facts = [each for each in facts if not each.must_replace]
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
