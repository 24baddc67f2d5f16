"""What the network for pairs learns from: two statements, or an agent's turn and the reply to it."""

import random
from collections import Counter
from pathlib import Path

import torch
from torch.nn import functional

from everwhen.extractors.entities.lexicon import Lexicon
from everwhen.extractors.facts.judge import networks
from everwhen.extractors.facts.judge.inputs import exchange, pair
from everwhen.extractors.facts.judge.verdicts import KINDS, Relation, Reply, Sense

from . import examples
from .examples import DOUBT, Turn, is_held_back
from .variations import neighbours, varied

_VARIED_SHARE = 0.5
_COLUMNS = {Relation: networks.RELATIONS, Reply: networks.ANSWERS}


class Pairs:
    outputs, rate, passes = networks.ANSWERS.stop, 5e-4, 3

    def __init__(self, tokenizer, transcripts: Path | None) -> None:
        self._tokenizer = tokenizer
        self._lexicon = Lexicon()
        turns = (turn for conversation in examples.conversations() for turn in conversation)
        senses = (each for turn in turns for each in zip(turn.sentences, turn.senses, strict=True))
        self._said = [sentence.text for sentence, sense in senses if sense in KINDS]
        self._pairs = [each for each in examples.pairs() if not is_held_back(each[1])]
        self._exchanges, self._held_back = [], []
        for said, reply in examples.exchanges(transcripts):
            (self._held_back if is_held_back(said.sentences[0].text) else self._exchanges).append((said, reply))

    def drawn(self, rng: random.Random) -> list:
        """Statements that coexist or repeat do so in either order."""
        pairs = [
            (relation, *(rng.sample(texts, 2) if relation in (Relation.COEXISTS, Relation.REPEATS) else texts))
            if rng.random() < 0.4
            else (relation, *texts)
            for relation, *texts in self._pairs
        ]
        pairs += filter(
            None, (varied(each, self._lexicon, rng) for each in self._pairs if rng.random() < _VARIED_SHARE)
        )
        pairs += neighbours([text for _, *texts in self._pairs for text in texts], len(self._pairs) // 10, rng)
        pairs += neighbours(self._said, len(self._pairs) // 15, rng)
        return self._cases(pairs, self._exchanges)

    def held_back(self) -> list:
        return self._cases([each for each in examples.pairs() if is_held_back(each[1])], self._held_back)

    def loss(self, scores: torch.Tensor, cases: list, tally: Counter) -> torch.Tensor:
        losses = []
        for own, (tokens, label) in zip(scores, cases, strict=True):
            ((_, first, last),) = tokens.spans
            labels, mean = list(type(label)), own[first:last, _COLUMNS[type(label)]].mean(0)
            losses.append(functional.cross_entropy(mean, torch.tensor(labels.index(label)), label_smoothing=DOUBT))
            tally[f"{label}, found {labels[mean.argmax()]}"] += 1
        return torch.stack(losses).sum()

    def early_loss(self, scores: torch.Tensor, cases: list) -> torch.Tensor:
        """Pairs are few, and always go through every stage."""
        return torch.zeros(())

    def _cases(self, pairs: list, exchanges: list) -> list:
        cases = [(pair(self._tokenizer, self._lexicon, earlier, later), label) for label, earlier, later in pairs]
        return cases + [
            (exchange(self._tokenizer, said.sentences, _points(said), reply.sentences), reply.reply)
            for said, reply in exchanges
        ]


def _points(said: Turn) -> list:
    senses = zip(said.sentences, said.senses, strict=True)
    return [sentence for sentence, sense in senses if sense in KINDS or sense == Sense.PROPOSAL]
