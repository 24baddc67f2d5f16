"""Other ways to say the same thing, turned into the one that the rules read."""

from .wording import parts, pattern

_CHANGE = "migration|switch|move|port|upgrade|transition|cutover"
_WE = "(?:we |i )?(?:have |are )?"
_REWORDINGS = (
    (pattern(r"(?P<old>[\w.-]+) ?(?:->|=>|→) ?(?P<new>[^/]+)"), "replace {old} with {new}"),
    (pattern(rf"{_WE}(?:finished|completed|done) (?P<rest>(?:migrat|mov|switch|port|replac)ing .+)"), "we {rest}"),
    (
        pattern(rf"""(?:the )?(?P<what>.+? )??(?:{_CHANGE}) (?P<ends>(?:from|to) .+) (?:is|was) (?:done|completed?
    |finished|live)"""),
        "we moved {what}{ends}",
    ),
    (pattern(rf"{_WE}(?:finished|completed) the (?:{_CHANGE}) (?P<ends>(?:from|to) .+)"), "we moved {ends}"),
    (
        pattern(r"""(?P<new>.+?) (?:has )?(?:took|taken
    |takes) over (?P<what>.+?) from (?P<old>.+)"""),
        "moved {what} from {old} to {new}",
    ),
    (pattern(r"(?P<what>.+?) (?:was|were|got|has been) rewritten in (?P<new>.+)"), "rewrote {what} in {new}"),
    (pattern(r"(?P<who>.+?) is the owner of (?P<what>.+)"), "{who} owns {what}"),
    (pattern(r"(?P<what>.+?) (?:is|are) out"), "drop {what}"),
    (
        pattern(rf"""{_WE}(?:cancell?ed|killed|axed|nuked|scrapped|deprecated|turned off
    |shut down) (?P<what>.+)"""),
        "drop {what}",
    ),
    (pattern(r"(?P<what>.+?) (?:is|are) supported (?:by|in) (?P<who>.+)"), "{who} supports {what}"),
    (pattern(r"(?P<what>.+?) (?:is|are) (?:required|needed) (?:by|for|in|on) (?P<who>.+)"), "{who} requires {what}"),
)


def reworded(words: str) -> str:
    for shape, plainly in _REWORDINGS:
        if found := parts(shape, words):
            return plainly.format_map(found)
    return words
