"""What spaCy's model knows: which words are English, and which names are people, organisations and places."""

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from spacy.pipeline import EntityRuler

_ENTITY_KINDS = {"PERSON": "person", "ORG": "organisation", "GPE": "place", "LOC": "place"}
_NOT_NEEDED = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer")
_RULER = "technologies"
_ANY_CASE = {"phrase_matcher_attr": "LOWER"}


class Grammar:
    """`technologies` are names that the model should not take for people or places, nor join to theirs."""

    def __init__(self, model: str, technologies: Iterable[str] = ()) -> None:
        import spacy

        self._language = language = spacy.load(model, exclude=_NOT_NEEDED)
        # The words of its training text: news and talk, from before most tools were named.
        self.english = frozenset(word for word in language.vocab.strings if word.isalpha() and word.islower())
        if "ner" in language.pipe_names:
            ruler = cast("EntityRuler", language.add_pipe("entity_ruler", _RULER, before="ner", config=_ANY_CASE))
            with language.select_pipes(enable=[_RULER]):
                ruler.add_patterns([{"label": "TECHNOLOGY", "pattern": name} for name in technologies])
        self._lock = threading.Lock()

    def kinds_of_names(self, text: str) -> dict[str, str]:
        """The people, organisations and places in a text."""
        # Without the zone, every new word would stay in the vocabulary for the life of the daemon.
        with self._lock, self._language.memory_zone():
            found = self._language(text).ents
            return {name.text: _ENTITY_KINDS[name.label_] for name in found if name.label_ in _ENTITY_KINDS}
