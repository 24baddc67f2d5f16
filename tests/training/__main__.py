"""Trains one of the judge's networks: `python -m training turns|pairs|sieve`. It needs the `training` extra."""

import argparse
import random
from collections import Counter
from pathlib import Path

import torch

from everwhen.extractors.facts.judge import stages
from everwhen.extractors.facts.judge.base import base_files
from everwhen.extractors.facts.judge.inputs import Tokens
from everwhen.extractors.onnx_model import open_tokenizer
from everwhen.graph.home import Home

from .export import export, save_adjustments
from .network import Base, Network
from .pairs import Pairs
from .sieve import trained_sieve
from .turns import Turns

_BATCH_TOKENS = 800
# Hiding words keeps the network from learning the subjects of the examples.
_MASK, _MASKED_SHARE, _FIRST_RARE_WORD = 3, 0.04, 1_500
_EARLY_WEIGHT = 0.2


def _batches(cases: list, rng: random.Random) -> list[list]:
    batches: list[list] = [[]]
    for case in sorted(cases, key=lambda case: len(case[0].ids) * rng.uniform(0.9, 1.1)):
        if len(batches[-1]) * len(case[0].ids) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(case)
    return rng.sample(batches, len(batches))


def _scores(network: Network, tokens: list[Tokens]) -> list[torch.Tensor]:
    longest = max(len(each.ids) for each in tokens)
    ids, marks = (
        torch.tensor([row + [0] * (longest - len(row)) for row in rows])
        for rows in ([each.ids for each in tokens], [each.marks for each in tokens])
    )
    if network.training:
        ids = ids.masked_fill((torch.rand(ids.shape) < _MASKED_SHARE) & (ids >= _FIRST_RARE_WORD), _MASK)
    return network(ids, marks)


def _check(network: Network, task: Turns | Pairs) -> None:
    tally: Counter = Counter()
    with torch.no_grad():
        loss = sum(
            task.loss(_scores(network.eval(), [tokens for tokens, _ in batch])[-1], batch, tally).item()
            for batch in _batches(task.held_back(), random.Random(0))
        )
    print(f"Held back: loss {loss:.1f};", "; ".join(f"{name} {n}" for name, n in sorted(tally.items())), flush=True)


def _trained(base: Base, task: Turns | Pairs, rng: random.Random) -> Network:
    network = Network(base, task.outputs, stages.STAGES)
    passes = [_batches(task.drawn(rng), rng) for _ in range(task.passes)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.01, fused=True)
    steps = sum(map(len, passes))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, task.rate, steps, pct_start=0.1, anneal_strategy="linear")
    for batches in passes:
        for batch in batches:
            early, last = _scores(network.train(), [tokens for tokens, _ in batch])
            (_EARLY_WEIGHT * task.early_loss(early, batch) + task.loss(last, batch, Counter())).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 20)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        _check(network, task)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=("turns", "pairs", "sieve"))
    parser.add_argument("--transcripts", type=Path, help="The real transcripts that examples/transcripts.json labels.")
    parser.add_argument("--into", type=Path, default=Path(stages.__file__).parent)
    given = parser.parse_args()

    torch.manual_seed(0)
    rng, (tokens, weights) = random.Random(0), base_files(Home().cache)
    base, tokenizer = Base(weights), open_tokenizer(tokens)
    if given.network == "sieve":
        sieve = trained_sieve(base, tokenizer, given.transcripts, rng)
        save_adjustments(sieve, given.into / stages.adjustments_file("sieve"))
    else:
        task = {"turns": Turns, "pairs": Pairs}[given.network](tokenizer, given.transcripts)
        export(_trained(base, task, rng), given.into, given.network)


if __name__ == "__main__":
    main()
