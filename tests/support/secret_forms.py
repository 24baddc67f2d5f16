"""Places where secrets stand, each filled with every kind of value that must be masked there.

The values are made up or drawn here, so that no scanner takes these files for a leak.
"""

import base64
import random
import re
import string
import uuid
from collections.abc import Iterator
from pathlib import Path


def _values(seed: int) -> dict[str, list[str]]:
    chance = random.Random(seed)

    def drawn(alphabet: str, length: int) -> str:
        return "".join(chance.choices(alphabet, k=length))

    both = string.ascii_letters + string.digits
    keys = [drawn(both, 20) + "aB7", drawn(both, 37) + "aB7", base64.b64encode(chance.randbytes(32)).decode()]
    digests = [chance.randbytes(16).hex(), str(uuid.UUID(bytes=chance.randbytes(16)))]
    strange = ["Tr0ub4dor^3", "Winter2031!", "plum7-Xy9", "blue-Falcon-92", "n0t4y0urey3s", "kQ7zLp2x", "P@ssw0rd_77"]
    odd = ["hunter2", "marmalade42", "otter_lake_19", *strange]
    return {
        "word": ["swordfish", "Kumquat", "purple-otter-lamp", *odd, keys[0], digests[0]],
        "odd": [*odd, keys[0]],
        "strange": [*strange, keys[0]],
        "key": [*keys, *digests, drawn(string.ascii_lowercase + string.digits, 30) + "x7"],
        "random": keys,
        "phrase": ["correct horse battery staple", "velvet otter drinks quietly"],
        "pin": ["4471", "902113"],
        "seed": ["canyon ripple ozone ladder mimic velvet tundra orbit pelican quartz saddle ember"],
    }


def templates(name: str) -> list[str]:
    """One a line, with `⏎` for a line break."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("## ")]


def filled(template: str, seed: int = 0) -> Iterator[tuple[str, str]]:
    before, kind, after = re.split(r"‹(\w+)›", template)
    return ((before + value + after, value) for value in _values(seed)[kind])


def forms(every: int = 1) -> Iterator[tuple[str, str]]:
    """Each text with its secret. `every` skips values, but never a place's first, which is its hardest."""
    for seed, template in enumerate(templates("secret_forms.txt")):
        yield from list(filled(template, seed))[::every]
