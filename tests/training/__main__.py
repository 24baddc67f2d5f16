"""Trains one of the judge's networks: `python -m training turns|pairs`. It needs the `training` extra."""

import argparse
import random
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional

from everwhen.extractors.entities.lexicon import Lexicon
from everwhen.extractors.facts.judge import networks
from everwhen.extractors.facts.judge.base import base_files
from everwhen.extractors.facts.judge.inputs import Tokens, pair, windows
from everwhen.extractors.facts.judge.verdicts import KINDS, Relation, Reply, Sense
from everwhen.extractors.facts.wording import as_sentence
from everwhen.extractors.onnx_model import open_tokenizer
from everwhen.graph.home import Home
from everwhen.schema.kinds import Role

from . import examples
from .examples import Turn
from .export import export
from .framings import Framings
from .network import Base, Network
from .variations import neighbours, varied

_BATCH_TOKENS = 800
_HELD_BACK = 16
# Hiding words keeps the network from learning the subjects of the examples.
_MASK, _MASKED_SHARE, _FIRST_RARE_WORD = 3, 0.06, 1_500
_BURIED_SHARE, _QUIET_REPLY_SHARE, _STATEMENTS = 0.15, 0.25, 2_500
_FRAMED, _REMARKS, _RETYPED_SHARE = 700, 150, 0.3
# Labels are noisy. Without this the network is certain of nearly everything, and thresholds can tell nothing apart.
_DOUBT = 0.02
_GLANCE = 0.4
_LASTING = [list(Sense).index(sense) for sense in KINDS]


def _is_held_back(text: str) -> bool:
    return zlib.crc32(text.encode()) % _HELD_BACK == 0


class Turns:
    outputs, stages, rate, passes = networks.REPLIES.stop, networks.STAGES["turns"], 1e-3, 4

    def __init__(self, tokenizer, transcripts: Path | None) -> None:
        self._tokenizer = tokenizer
        turns = [turn for conversation in examples.conversations() for turn in conversation]
        turns += (examples.marked_turn(Role.USER, each) for each in examples.mentions())
        turns += examples.real_turns(transcripts) if transcripts else ()
        self._turns, self._held_back = [], []
        for turn in turns:
            if turn.sentences:
                (self._held_back if _is_held_back(turn.sentences[0].text) else self._turns).append(turn)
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
                losses.append((-(0.3 * exact + 0.7 * lasting) if lasts else -exact) - _DOUBT * likely.mean())
                if sense != Sense.PASSING and place:
                    sign = 1 if turn.continues[place] else -1
                    losses.append(-0.5 * functional.logsigmoid(sign * mean[networks.CONTINUES]))
                tally[f"{turn.role} lasts {lasts}, found {lasting.exp().item() > 0.5}"] += 1
            if turn.reply and window.spans[0][0] == 0:
                likely = functional.log_softmax(own[: window.spans[0][2], networks.REPLIES].mean(0), 0)
                losses.append(-likely[list(Reply).index(turn.reply)])
                tally[f"reply {turn.reply}, found {list(Reply)[likely.argmax()]}"] += 1
        return torch.stack(losses).sum()

    def glance_loss(self, scores: torch.Tensor, cases: list) -> torch.Tensor:
        """A glance only has to tell which sentences are passing."""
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


class Pairs:
    outputs, stages, rate, passes = len(Relation), networks.STAGES["pairs"], 8e-4, 4

    def __init__(self, tokenizer, _: Path | None) -> None:
        self._tokenizer = tokenizer
        self._lexicon = Lexicon()
        turns = (turn for conversation in examples.conversations() for turn in conversation)
        senses = (each for turn in turns for each in zip(turn.sentences, turn.senses, strict=True))
        self._said = [sentence.text for sentence, sense in senses if sense in KINDS]
        self._pairs = [each for each in examples.pairs() if not _is_held_back(each[1])]

    def drawn(self, rng: random.Random) -> list:
        """Statements that coexist or repeat do so in either order."""
        pairs = [
            (relation, *(rng.sample(texts, 2) if relation in (Relation.COEXISTS, Relation.REPEATS) else texts))
            if rng.random() < 0.4
            else (relation, *texts)
            for relation, *texts in self._pairs
        ]
        pairs += filter(None, (varied(each, self._lexicon, rng) for each in self._pairs))
        pairs += neighbours([text for _, *texts in self._pairs for text in texts], len(self._pairs) // 5, rng)
        return self._cases(pairs + neighbours(self._said, len(self._pairs) // 10, rng))

    def held_back(self) -> list:
        return self._cases([each for each in examples.pairs() if _is_held_back(each[1])])

    def loss(self, scores: torch.Tensor, cases: list, tally: Counter) -> torch.Tensor:
        means = torch.stack([own[: len(tokens.ids)].mean(0) for own, (tokens, _) in zip(scores, cases, strict=True)])
        for mean, (_, relation) in zip(means, cases, strict=True):
            tally[f"{relation}, found {list(Relation)[mean.argmax()]}"] += 1
        wanted = torch.tensor([list(Relation).index(relation) for _, relation in cases])
        return functional.cross_entropy(means, wanted, reduction="sum", label_smoothing=_DOUBT)

    def _cases(self, pairs: list) -> list:
        return [(pair(self._tokenizer, self._lexicon, earlier, later), relation) for relation, earlier, later in pairs]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=("turns", "pairs"))
    parser.add_argument("--transcripts", type=Path, help="The real transcripts that examples/transcripts.json labels.")
    parser.add_argument("--into", type=Path, default=Path(networks.__file__).parent)
    given = parser.parse_args()

    torch.manual_seed(0)
    rng, (tokenizer, weights) = random.Random(0), base_files(Home().cache)
    task = {"turns": Turns, "pairs": Pairs}[given.network](open_tokenizer(tokenizer), given.transcripts)
    network = Network(Base(weights), task.outputs, task.stages)
    passes = [_batches(task.drawn(rng), rng) for _ in range(task.passes)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.01, fused=True)
    steps = sum(map(len, passes))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, task.rate, steps, pct_start=0.1, anneal_strategy="linear")
    for batches in passes:
        for batch in batches:
            *glances, last = _scores(network.train(), [tokens for tokens, _ in batch])
            sum(
                (_GLANCE * task.glance_loss(each, batch) for each in glances), task.loss(last, batch, Counter())
            ).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 20)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        _check(network, task)
    export(network, given.into, given.network)


if __name__ == "__main__":
    main()
