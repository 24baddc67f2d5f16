"""Whether a prompt goes on with the exchange before it, or opens a new subject."""

from collections.abc import Sequence
from typing import NamedTuple

from .words import announces_a_change, opens_with_an_answer, proposes, reads_as_english, subject_terms

_HOUR = 3_600_000_000
# A shorter prompt, such as "why?" or "add that", leans on what came before.
_FEWEST_TERMS = 4
_READ_CHARS = 6_000
_CLOSING_CHARS = 300
# A prompt's tie to the last turns is its best cosine to one of them, plus the share of its terms that they hold.
# Both are low by chance for a terse prompt, and a wrong cut parts a proposal from its answer.
_LEAST_TIE, _PER_TERM, _LEAST_TIE_WHEN_LONG = 0.1, 0.015, 0.45
_AFTER_A_PROPOSAL = -0.15
_CHANGE_EXPECTED = 0.4
_BREAK = 6 * _HOUR
# Talk drifts, so the longer an exchange has run, the closer a prompt must stay.
_FREE_STEPS = 20
_PER_FURTHER_STEP = 0.012
# With no cosine, one is guessed from the shared terms.
_GUESSED_COSINE, _COSINE_PER_OVERLAP = 0.2, 1.5


class Lately(NamedTuple):
    """The exchange that is under way."""

    # The texts of its last few turns, oldest first.
    turns: Sequence[str]
    # How many turns and tool calls it has.
    steps: int
    last_at: int


def opens_a_subject(prompt: str, at: int, lately: Lately, cosine: float | None) -> bool:
    own = set(subject_terms(prompt[:_READ_CHARS]))
    after_a_break, announced = at - lately.last_at > _BREAK, announces_a_change(prompt)
    if not announced and (len(own) < (2 if after_a_break else _FEWEST_TERMS) or opens_with_an_answer(prompt)):
        return False
    said = {term for turn in lately.turns for term in subject_terms(turn[:_READ_CHARS])}
    overlap = len(own & said) / max(len(own), 1)
    # An English model finds any two texts in another language alike.
    if cosine is None or not reads_as_english(prompt):
        cosine = _GUESSED_COSINE + _COSINE_PER_OVERLAP * overlap
    bar = min(_LEAST_TIE + _PER_TERM * len(own), _LEAST_TIE_WHEN_LONG)
    bar += _PER_FURTHER_STEP * max(lately.steps - _FREE_STEPS, 0)
    if after_a_break or announced:
        bar += _CHANGE_EXPECTED
    elif lately.turns and proposes(lately.turns[-1][-_CLOSING_CHARS:]):
        bar += _AFTER_A_PROPOSAL
    return cosine + overlap < bar
