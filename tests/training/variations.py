"""Further pairs that follow from the written ones, by changing one thing whose effect is certain."""

import random
import re

from everwhen.extractors.entities.lexicon import NEVER, Lexicon
from everwhen.extractors.facts.judge.verdicts import Relation

Pair = tuple[Relation, str, str]

_PLACES = (
    ("in staging", "in prod", "locally", "in CI"),
    ("on iOS", "on Android", "on the web"),
    ("for the api", "for the worker", "for the admin app", "for the mobile app"),
    ("for free accounts", "for paid accounts", "for trials"),
    ("in v1", "in v2"),
)
_SWITCHES = ("swapped {} for {}", "we moved off {}, it's {} now", "{1} replaces {0}", "{1} rather than {0} from now on")
_ENDS = ("we don't use {} any more", "{} is gone", "dropped {}", "no more {}", "{} has been removed", "stop using {}")
_DENIALS = (
    (r"\balways\b", "never"),
    (r"\bnever\b", "always"),
    (r"^(?:don't|do not) ", "it's fine to "),
    (r"^we (?=[a-z]+ )(?!don't|do |are|have|no )", "we no longer "),
    (r"\b(is|are|must|can|should) (?!not|no |never|now)", r"\1 not "),
    (r"\b(is|are) (?!not|no |never|now)", r"\1 no longer "),
)


def varied(pair: Pair, lexicon: Lexicon, rng: random.Random) -> Pair | None:
    rare = _with_another_number(pair, rng) or _with_another_tool(pair, lexicon, rng)
    return rare if rare and rng.random() < 0.7 else rng.choice((_scoped, _denied, lambda *_: None))(pair, rng)


def neighbours(statements: list[str], count: int, rng: random.Random) -> list[Pair]:
    """Statements from one part of a file are about one kind of project, and at this distance about other things."""
    places = rng.choices(range(len(statements) - 40), k=count)
    pairs = (rng.sample((statements[place], statements[place + rng.randint(12, 40)]), 2) for place in places)
    return [(Relation.COEXISTS, earlier, later) for earlier, later in pairs]


def _scoped(pair: Pair, rng: random.Random) -> Pair | None:
    relation, *texts = pair
    if relation != Relation.REPLACES or any(len(text) > 60 or "," in text for text in texts):
        return None
    family = rng.choice(_PLACES)
    places = rng.choice(family), rng.choice(family)
    earlier, later = (
        rng.choice((f"{text.rstrip('.')} {place}", f"{place}, {text}"))
        for text, place in zip(texts, places, strict=True)
    )
    return relation if places[0] == places[1] else Relation.COEXISTS, earlier, later


def _denied(pair: Pair, rng: random.Random) -> Pair | None:
    relation, earlier, later = pair
    of_sibling = relation == Relation.COEXISTS and rng.random() < 0.7
    text = later if of_sibling else earlier
    denials = [re.sub(shape, denial, text.lower(), count=1) for shape, denial in _DENIALS]
    if len(text) > 70 or not (denials := [each for each in denials if each != text.lower()]):
        return None
    denial = rng.choice(denials).rstrip(".") + rng.choice(("", "", " any more", " after all"))
    return Relation.COEXISTS if of_sibling else Relation.REPLACES, earlier, denial


def _with_another_tool(pair: Pair, lexicon: Lexicon, rng: random.Random) -> Pair | None:
    relation, earlier, later = pair
    own = _tools(earlier, lexicon)
    of_sibling = relation == Relation.COEXISTS and rng.random() < 0.8
    tools = [each for each in _tools(later, lexicon) if each not in own] if of_sibling else own
    if len(tools) != 1 or re.search(r"\b(?:not|no|never)\b|n't", earlier.lower()):
        return None
    (tool,) = tools
    rivals = [each for each in lexicon.members(lexicon.find(tool).uses[0]) if each.lower() not in earlier.lower()]
    if not rivals:
        return None
    rival = rng.choice(rivals)
    if relation == Relation.REPLACES and rng.random() < 0.5:  # It was replaced, so there is only one at a time.
        return relation, earlier, earlier.lower().replace(tool, rival)
    changed = rng.choice((rng.choice(_SWITCHES), rng.choice(_ENDS))).format(tool, rival)
    return Relation.COEXISTS if of_sibling else Relation.REPLACES, earlier, changed


def _with_another_number(pair: Pair, rng: random.Random) -> Pair | None:
    """The same but for its number replaces it, in the same words or in others."""
    relation, earlier, later = pair
    text = later if relation == Relation.REPEATS else earlier
    numbers = re.findall(r"\b\d+\b", text)
    if relation == Relation.COEXISTS or len(numbers) != 1 or numbers[0] not in earlier or rng.random() < 0.5:
        return None
    return Relation.REPLACES, earlier, text.replace(numbers[0], str(int(numbers[0]) * rng.randint(2, 4) + 1))


def _tools(text: str, lexicon: Lexicon) -> list[str]:
    words = [word for word in re.findall(r"\w+", text.lower()) if word not in lexicon.ordinary]
    return [word for word in words if (tool := lexicon.find(word)) and tool.uses[0].category.one != NEVER]
