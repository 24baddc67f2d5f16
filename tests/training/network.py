"""DeBERTa with frozen weights and trained low-rank adjustments, in torch."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from everwhen.extractors.facts.judge.base import DISTANCES, EPSILON, HEADS, LAYERS, WIDTH, WORDS
from everwhen.extractors.facts.judge.inputs import MARKS, MOST_TOKENS

# Attention adds up three scores: word to word, word to distance, and distance to word.
SCALE = (3 * WIDTH // HEADS) ** -0.5
_RANK, _DROPOUT = 12, 0.1
_DENSE = ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj", "attention.output.dense")
_DENSE += ("intermediate.dense", "output.dense")


class Base:
    def __init__(self, file: Path) -> None:
        self.tensors = load_file(file)

    def matrix(self, name: str) -> torch.Tensor:
        return self.tensors[name] * self.tensors[f"{name}.scale"][:, None]

    def norm(self, name: str) -> nn.LayerNorm:
        norm = nn.LayerNorm(WIDTH, EPSILON)
        norm.load_state_dict({part: self.tensors[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
        return norm


class Dense(nn.Module):
    def __init__(self, base: Base, name: str) -> None:
        super().__init__()
        self.matrix = f"{name}.weight"
        self.frozen = base.matrix(self.matrix).T.contiguous()
        inputs, outputs = self.frozen.shape
        self.down = nn.Parameter(torch.randn(inputs, _RANK) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, outputs))
        self.bias = nn.Parameter(base.tensors[f"{name}.bias"].clone())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        self.frozen = self.frozen.to(x.dtype)
        return torch.addmm(self.bias.to(x.dtype), x, self.frozen).addmm_(x @ self.down.to(x.dtype), self.up.to(x.dtype))


class Layer(nn.Module):
    def __init__(self, base: Base, number: int) -> None:
        super().__init__()
        name = f"encoder.layer.{number}"
        self.dense = nn.ModuleList(Dense(base, f"{name}.{part}") for part in _DENSE)
        self.norms = nn.ModuleList(base.norm(f"{name}.{part}") for part in ("attention.output", "output"))
        self.far_queries, self.far_keys = base.tensors[DISTANCES][number].bfloat16()

    def forward(self, x: torch.Tensor, absent: torch.Tensor) -> torch.Tensor:
        *projections, attended, widen, narrow = self.dense
        length = absent.shape[-1]
        query, key, value = (
            each(x).view(-1, length, HEADS, WIDTH // HEADS).permute(2, 0, 1, 3).contiguous() for each in projections
        )
        near = slice(MOST_TOKENS - length, MOST_TOKENS + length + 1)
        scores = query @ key.mT + _by_distance(query, self.far_keys[..., near])
        scores = scores + _by_distance(key, self.far_queries[..., near]).mT
        seen = (scores * SCALE + absent).softmax(-1) @ value
        x = self.norms[0](x + attended(seen.permute(1, 2, 0, 3).reshape(x.shape)))
        return self.norms[1](x + narrow(functional.gelu(widen(x))))


def _by_distance(words: torch.Tensor, distances: torch.Tensor) -> torch.Tensor:
    """Each row is moved one further than the last, so that a column is a word, where it was a distance."""
    heads, batch, length, _ = words.shape
    scores = (words.flatten(1, 2) @ distances).view(heads, batch, -1)
    return scores[..., length:].unflatten(-1, (length, 2 * length))[..., :length]


class Network(nn.Module):
    """It gives `outputs` scores for each token after each of its `stages`, which are runs of layers."""

    def __init__(self, base: Base, outputs: int, stages: tuple[range, ...]) -> None:
        super().__init__()
        self.base, self.words = base, base.matrix(WORDS)
        self.marks = nn.Parameter(0.01 * torch.randn(MARKS, WIDTH))
        self.norm = base.norm("embeddings")
        self.layers = nn.ModuleList(Layer(base, number) for number in range(LAYERS))
        self.stages, self.heads = stages, nn.ModuleList(nn.Linear(WIDTH, outputs) for _ in stages)

    def forward(self, ids: torch.Tensor, marks: torch.Tensor) -> list[torch.Tensor]:
        x = self.norm(self.words[ids] + functional.embedding(marks, self.marks))
        # Half precision is four times as fast on processors that have it.
        x = functional.dropout(x, _DROPOUT, self.training).flatten(0, 1).bfloat16()
        absent = -1e4 * (ids == 0)[:, None].to(x.dtype)
        scores = []
        for stage, head in zip(self.stages, self.heads, strict=True):
            for number in stage:
                x = self.layers[number](x, absent)
            scores.append(head(functional.dropout(x.float(), _DROPOUT, self.training)).view(*ids.shape, -1))
        return scores
