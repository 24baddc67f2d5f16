"""The sentences of a message that a summary may quote: the writer's own prose, without lists of options."""

from collections.abc import Iterator

from ..facts.prose import Sentence, sentences_of
from ..facts.wording import pattern

_SHORTEST, _LONGEST = 8, 420
# What is listed under these has not been settled, or is somebody else's.
_UNSETTLED = pattern(
    r"""\b(?:options?|alternatives?|ideas?|suggestions?|proposals?|proposed|possib\w+|questions?|next steps?|todo
    |could|would|might|examples?|e\.g|considered|hypothes[ei]s|approaches|ways|paths|either|if|pros|cons|future
    |follow-?ups?|recommend\w*|said|says|wrote|writes|quote|output|test plan|rejected|(?:I|we)(?:'ll| will))\b"""
)


def settled_sentences(text: str) -> Iterator[Sentence]:
    for sentence in sentences_of(text, at_semicolons=False):
        is_quotable = sentence.is_prose and not sentence.is_heading and _SHORTEST <= len(sentence.text) <= _LONGEST
        if is_quotable and not _UNSETTLED.search(sentence.lead):
            yield sentence
