"""Plain examples, made by framing a statement or naming tools.

The written examples avoid the usual wordings on purpose. Alone they would teach that "we decided" means nothing.
"""

import random

from everwhen.extractors.entities.lexicon import NEVER, Lexicon

_OF_A_STATEMENT = (
    *("<<d we decided that {s}>>", "<<d Decision: {s}>>", "<<d We agreed: {s}>>", "<<r from now on {s}>>"),
    *("<<r going forward, {s}>>", "<<r Rule: {s}>>", "remember, <<f {s}>>", "<<f {s},>> can you update the docs?"),
    *("maybe {s}, not sure", "what if {s}", "I wonder whether {s}", "is it true that {s}", "check whether {s}"),
    *("just this once, {s}", "for this PR only, {s}", "while we debug this, {s}", "it would be nice if {s}"),
    *("suppose <<q {s}>>", "Hypothetically. <<q {s}.>> What would change?", "at my last job <<q {s}>>"),
    *("From someone's blog:\n\n<<q {s}.>>", "this line is wrong, remove it:\n<<q {s}.>>"),
)
_OF_TOOLS = (
    *("<<d we decided to use {new} for {part}>>", "<<d We chose {new} over {old} because {why}.>>"),
    *("<<d we switched to {new}>>", "<<d we switched to {new},>> can you fix the config?", "<<d we dropped {old}>>"),
    *("<<d We moved from {old} to {new}.>>", "<<d moved {part} from {old} to {new} last week, {why}>>"),
    *("<<d migrated {part} from {old} to {new}, {why}>>", "<<d ditched {old} in favour of {new}>>"),
    *("<<d We dropped {old} from {part}.>>", "<<d let's go with {new} for {part}>>", "<<d {new} replaced {old}>>"),
    *("<<f we use {new}>>", "<<f {part} uses {new}>>", "<<d {part} no longer uses {old}>>", "<<r don't use {old}>>"),
    *("<<d we have used {new} since March, not {old}>>", "<<r always use {new}, never {old}>>"),
    *("<<f That's wrong, we never used {old}>>", "no, <<r use {new} here>>", "<<f this repo is {new}>>"),
    *("We could switch to {new}.", "should we move from {old} to {new}", "maybe we try {new} at some point"),
    *("If we use {new}, {part} gets simpler.", "I'm thinking about dropping {old}", "is {new} better than {old}"),
    *("compare {old} and {new} for {part}", "{old} is throwing errors again", "restart {old}", "install {new}"),
    *("{old} -> {new}", "did we stop using {old}", "we might replace {old} with {new}", "fix the {old} config"),
    *("<<q a competitor moved from {old} to {new}>>", "Just this once, use {new} instead of {old}"),
)
_PARTS = ("billing", "the API", "the worker", "search", "the docs site", "checkout", "the mobile app", "CI", "reports")
_REASONS = ("it is faster", "the bill was too high", "it is managed", "nobody could debug it", "the team knows it")


class Framings:
    """Each is a user's turn, marked as in the example files."""

    def __init__(self, statements: list[str]) -> None:
        self._statements = [each.rstrip(".") for each in statements if len(each) < 70 and "," not in each]
        lexicon = Lexicon()
        uses = {use for tool in lexicon.spellings.values() for use in tool.uses if use.category.one != NEVER}
        self._rivals = [names for names in sorted(map(lexicon.members, uses)) if len(names) > 1]

    def drawn(self, rng: random.Random) -> str:
        if rng.random() < 0.5:
            return rng.choice(_OF_A_STATEMENT).format(s=rng.choice(self._statements))
        old, new = rng.sample(rng.choice(self._rivals), 2)
        return rng.choice(_OF_TOOLS).format(old=old, new=new, part=rng.choice(_PARTS), why=rng.choice(_REASONS))
