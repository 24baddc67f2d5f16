"""Training the sieve, which `everwhen.extractors.facts.judge.sieve` runs."""

import random
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from everwhen.extractors.facts.judge.base import WIDTH, WORDS
from everwhen.extractors.facts.judge.inputs import sentence_ids
from everwhen.extractors.facts.judge.verdicts import Sense
from everwhen.schema.kinds import Role

from . import examples
from .network import Base

_NARROW, _WIDE, _BATCH, _PASSES, _STATEMENTS = 64, 96, 64, 6, 2_000


class Sieve(nn.Module):
    def __init__(self, base: Base) -> None:
        super().__init__()
        self.words = functional.normalize(base.matrix(WORDS)) * WIDTH**0.5
        self.narrow, self.head = nn.Linear(WIDTH, _NARROW), nn.Linear(2 * _WIDE, 1)
        self.near, self.far = nn.Linear(3 * _NARROW, _WIDE), nn.Linear(3 * _WIDE, _WIDE)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        present = (ids != 0)[..., None]
        x = functional.dropout1d(self.narrow(self.words[ids]), 0.1, self.training) * present
        for layer in (self.near, self.far):
            padded = functional.pad(x, (0, 0, 1, 1))
            x = layer(torch.cat((padded[:, :-2], x, padded[:, 2:]), -1)).relu() * present
        pooled = torch.cat((x.sum(1) / present.sum(1), x.amax(1)), -1)
        return self.head(functional.dropout(pooled, 0.2, self.training))[:, 0]


def trained_sieve(base: Base, tokenizer, transcripts: Path | None, rng: random.Random) -> Sieve:
    turns = [*examples.turns(transcripts), *map(examples.statement, rng.sample(examples.statements(), _STATEMENTS))]
    cases, held_back = [], []
    for turn in turns:
        is_held_back = turn.role == Role.ASSISTANT and examples.is_held_back(turn.sentences[0].text)
        for sentence, sense in zip(turn.sentences, turn.senses, strict=True):
            # Only its surroundings tell that a sentence is somebody else's.
            if sentence.is_prose and sense != Sense.FOREIGN and (ids := sentence_ids(tokenizer, sentence)):
                (held_back if is_held_back else cases).append((torch.tensor(ids), float(sense != Sense.PASSING)))
    sieve = Sieve(base)
    optimiser = torch.optim.AdamW(sieve.parameters(), weight_decay=0.1)
    batches = [batch for _ in range(_PASSES) for batch in _batches(cases, rng)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, len(batches), pct_start=0.1)
    for batch in batches:
        ids, wanted = _padded(batch)
        functional.binary_cross_entropy_with_logits(sieve(ids), wanted).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    ids, wanted = _padded(held_back)
    likelihoods = sieve.eval()(ids).sigmoid()
    for bar in (0.01, 0.03, 0.1, 0.3):
        matter, others = ((likelihoods[wanted == each] > bar).float().mean() for each in (1, 0))
        print(f"Held back: above {bar} are {matter:.0%} of the agents' sentences that matter, {others:.0%} of the rest")
    return sieve


def _batches(cases: list, rng: random.Random) -> list[list]:
    ordered = sorted(cases, key=lambda case: len(case[0]) * rng.uniform(0.7, 1.3))
    batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
    return rng.sample(batches, len(batches))


def _padded(cases: list) -> tuple[torch.Tensor, torch.Tensor]:
    rows, wanted = zip(*cases, strict=True)
    return nn.utils.rnn.pad_sequence(rows, batch_first=True), torch.tensor(wanted)
