"""What the network for turns learns from, and what counts as its mistake."""

import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional

from everwhen.extractors.facts.judge import networks
from everwhen.extractors.facts.judge.inputs import Tokens, windows
from everwhen.extractors.facts.judge.verdicts import KINDS, Reply, Sense
from everwhen.extractors.facts.wording import as_sentence
from everwhen.schema.kinds import Role

from . import examples
from .examples import DOUBT, Turn, is_held_back
from .framings import Framings

_BURIED_SHARE, _QUIET_REPLY_SHARE, _STATEMENTS = 0.1, 0.15, 2_500
_FRAMED, _REMARKS, _RETYPED_SHARE = 600, 150, 0.3
_LASTING = [list(Sense).index(sense) for sense in KINDS]


class Turns:
    outputs, rate, passes = networks.REPLIES.stop, 6e-4, 3

    def __init__(self, tokenizer, transcripts: Path | None) -> None:
        self._tokenizer = tokenizer
        self._turns, self._held_back = [], []
        for turn in examples.turns(transcripts):
            (self._held_back if is_held_back(turn.sentences[0].text) else self._turns).append(turn)
        self._orders = [turn for turn in self._turns if turn.role == Role.USER and _is_quiet(turn)]
        self._statements = examples.statements()
        self._framings = Framings(self._statements)
        # What an agent says in passing is no more lasting from the user.
        quiet = (turn for turn in self._turns if turn.role == Role.ASSISTANT and _is_quiet(turn))
        short = (each for turn in quiet for each in turn.sentences[:1] if each.is_prose and len(each.text) < 70)
        self._remarks = [Turn(Role.USER, [each], [Sense.PASSING], [False], None) for each in short]

    def drawn(self, rng: random.Random) -> list:
        turns = [*self._turns, *map(examples.statement, rng.sample(self._statements, _STATEMENTS))]
        turns += (examples.marked_turn(Role.USER, self._framings.drawn(rng)) for _ in range(_FRAMED))
        turns += rng.sample(self._remarks, _REMARKS)
        cases = self._cases([self._buried(_retyped(turn, rng), rng) for turn in turns])
        return [case for case in cases if _is_worth_a_pass(*case, rng)]

    def held_back(self) -> list:
        return self._cases(self._held_back)

    def loss(self, scores: torch.Tensor, cases: list, tally: Counter) -> torch.Tensor:
        losses = []
        for own, (window, turn) in zip(scores, cases, strict=True):
            means = torch.stack([own[first:last].mean(0) for _, first, last in window.spans])
            for mean, (place, _, _) in zip(means, window.spans, strict=True):
                sense, likely = turn.senses[place], functional.log_softmax(mean[networks.SENSES], 0)
                lasting, lasts = likely[_LASTING].logsumexp(0), sense is None or sense in KINDS
                exact = lasting if sense is None else likely[list(Sense).index(sense)]
                # Whether it lasts matters more than its kind.
                losses.append((-(0.3 * exact + 0.7 * lasting) if lasts else -exact) - DOUBT * likely.mean())
                if sense != Sense.PASSING and place:
                    sign = 1 if turn.continues[place] else -1
                    losses.append(-0.5 * functional.logsigmoid(sign * mean[networks.CONTINUES]))
                tally[f"{turn.role} lasts {lasts}, found {lasting.exp().item() > 0.5}"] += 1
            if turn.reply and window.spans[0][0] == 0:
                likely = functional.log_softmax(own[: window.spans[0][2], networks.REPLIES].mean(0), 0)
                losses.append(-likely[list(Reply).index(turn.reply)])
                tally[f"reply {turn.reply}, found {list(Reply)[likely.argmax()]}"] += 1
        return torch.stack(losses).sum()

    def early_loss(self, scores: torch.Tensor, cases: list) -> torch.Tensor:
        """The first stage only has to tell which sentences are passing."""
        spans = [(own, turn, *span) for own, (window, turn) in zip(scores, cases, strict=True) for span in window.spans]
        means = torch.stack([own[first:last, networks.SENSES].mean(0) for own, _, _, first, last in spans])
        wanted = torch.tensor([float(turn.senses[place] == Sense.PASSING) for _, turn, place, _, _ in spans])
        return functional.binary_cross_entropy(means.softmax(1)[:, 0], wanted, reduction="sum")

    def _cases(self, turns: list[Turn]) -> list:
        return [(window, turn) for turn in turns for window in windows(self._tokenizer, turn.role, turn.sentences)]

    def _buried(self, turn: Turn, rng: random.Random) -> Turn:
        """Now and then a prompt stands before or after an order from another conversation."""
        if turn.role != Role.USER or Sense.FOREIGN in turn.senses or rng.random() > _BURIED_SHARE:
            return turn
        one, other = rng.sample([turn, rng.choice(self._orders)], 2)
        moved = [replace(each, line=each.line + one.sentences[-1].line) for each in other.sentences]
        return Turn(Role.USER, one.sentences + moved, one.senses + other.senses, one.continues + other.continues, None)


def _retyped(turn: Turn, rng: random.Random) -> Turn:
    """Capitals and full stops tell who wrote an example, and nothing about what it means."""
    if turn.role != Role.USER or rng.random() > _RETYPED_SHARE:
        return turn
    retype = rng.choice((lambda text: text.lower().rstrip("."), as_sentence))
    return replace(turn, sentences=[replace(each, text=retype(each.text)) for each in turn.sentences])


def _is_quiet(turn: Turn) -> bool:
    return all(sense == Sense.PASSING for sense in turn.senses)


def _is_worth_a_pass(window: Tokens, turn: Turn, rng: random.Random) -> bool:
    """Most of what agents say has nothing in it, and reading all of it each time would take most of the time."""
    is_quiet = all(turn.senses[place] == Sense.PASSING for place, _, _ in window.spans)
    return turn.role != Role.ASSISTANT or turn.is_tempting or not is_quiet or rng.random() < _QUIET_REPLY_SHARE
