"""Other ways to say the same thing, turned into the one that the rules read."""

from .wording import parts, pattern

_CHANGE = "migration|switch|move|port|upgrade|transition|cutover"
_DONE = "(?:done|completed?|finished|live|merged|shipped)"
_WE = "(?:we |i )?(?:have |are )?"
_POST = r"(?!an? )(?:[\w-]+ ){0,3}(?:lead|owner|maintainer|manager|contact|reviewer|captain|dri)(?: (?:for|of|on) .+)?"
_REGION = r"[a-z]{2,12}-(?:north|south|east|west|central)[a-z]*-?\d[a-z]?"
# The first pattern that fits wins.
_REWORDINGS = {
    rf"(?:the )?(?P<old>[\w.-]+)(?: ?(?:->|=>|→) ?| to )(?P<new>[\w.-]+) (?:{_CHANGE}) (?:is |was )?{_DONE}": (
        "we moved from {old} to {new}"
    ),
    rf"{_WE}(?:finished|completed|done) (?P<rest>(?:migrat|mov|switch|port|replac)ing .+)": "we {rest}",
    rf"""(?:the )?(?P<what>.+? )??(?:{_CHANGE}) (?P<ends>(?:from|to) .+) (?:is|was) (?:done|completed?
    |finished|live)""": "we moved {what}{ends}",
    rf"{_WE}(?:finished|completed) the (?:{_CHANGE}) (?P<ends>(?:from|to) .+)": "we moved {ends}",
    r"""(?P<new>.+?) (?:has )?(?:took|taken
    |takes) over (?P<what>.+?) from (?P<old>.+)""": "moved {what} from {old} to {new}",
    r"(?P<what>.+?) (?:was|were|got|has been) rewritten in (?P<new>.+)": "rewrote {what} in {new}",
    r"(?P<no>not |no longer )(?P<rest>(?:using|supporting) .+)": "we are {no}{rest}",
    r"(?P<tool>.+?) is what (?P<rest>we \w+)(?P<tail> .+)?": "{rest} {tool}{tail}",
    r"""(?P<who>.+?) (?:ha(?:s|ve)|gets?|runs? with) (?P<amount>\d\S*(?: [kmgt]i?b)?) (?:of )?(?P<what>memory
    |ram)""": "{who} {what} is {amount}",
    r"(?P<who>.+?) has an? (?P<what>\w+(?: \w+)?) of (?P<amount>\d.*)": "{who} {what} is {amount}",
    rf"{_WE}\w+ from \d+ (?:up |down )?to (?P<count>\d+ \w+) (?:on|in|for) (?P<what>.+)": "scaled {what} to {count}",
    r"""we use (?P<tool>.+?) to (?P<job>(?:manage|run|handle|build|track|store|send|host|lint|format|bundle
    |serve|deploy) .+)""": "we {job} with {tool}",
    r"(?P<tool>\S+ v?\d\S*) is (?:the|our) (?:baseline|standard)": "we use {tool}",
    r"(?P<who>(?-i:[A-Z][a-z]+)|the \S+ team) (?:has )?(?:took|taken) over (?!from |for |as )(?P<what>.+)": (
        "{who} owns {what}"
    ),
    r"(?P<what>.+?) (?:is|are) on (?P<version>v\d[\d.]*)": "{what} version is {version}",
    r"we (?:use|enforce) an? (?P<what>\w+(?: \w+){0,3}) of (?P<amount>\d.*)": "{what} is {amount}",
    r"(?P<what>\S+ v?\d[\d.]*\+?) is (?:required|the minimum)": "we require {what}",
    r"we are (?:off of|off) (?P<what>.+)": "drop {what}",
    r"(?P<what>.+?) (?:is|are) an? dependency of (?P<who>.+)": "{who} depends on {what}",
    r"(?P<what>.+?) (?:is|are) an? dependency": "we depend on {what}",
    r"(?P<who>.+?) is (?P<what>\S+)-free": "{who} does not use {what}",
    r"(?:good ?bye|bye|rip) (?P<what>.+)": "drop {what}",
    rf"""{_WE}(?:got|moved|migrated|switched|came) (?P<what>.+? )??off (?:of )?(?P<old>.+?) (?:and )?(?:on ?to
    |over to) (?P<new>.+)""": "moved {what}from {old} to {new}",
    rf"""{_WE}(?:ripped out|took out|removed|dropped|ditched|killed|uninstalled
    |got rid of) (?P<old>.+?) and (?:put in|added|brought in|installed|set up) (?P<new>.+)""": (
        "replaced {old} with {new}"
    ),
    r"(?P<what>.+?) (?:must|should|has to|have to|needs? to) be at least (?P<amount>\d+ char\w+)": (
        "min {what} length is {amount}"
    ),
    r"(?:ownership of (?P<of>.+?)|(?P<what>.+?) ownership) (?:moved|went|passed) to (?P<who>.+)": (
        "{who} owns {of}{what}"
    ),
    r"(?:we are|(?P<what>.+?) is) (?P<licence>\S+)[ -]licen[sc]ed": "the {what} licence is {licence}",
    rf"{_WE}relicen[sc]ed(?P<what> .+?)?? (?:to|under|as) (?P<licence>.+)": "the{what} licence is {licence}",
    r"(?P<what>.+?) uses? the (?P<licence>.+) licen[sc]e": "the licence for {what} is {licence}",
    r"(?P<who>(?!we |i ).+?) (?:has )?(?:dropped|removed) (?:support for (?P<first>.+)|(?P<second>.+) support)": (
        "{who} does not support {first}{second}"
    ),
    r"long live (?P<what>.+)": "switch to {what}",
    r"""(?P<who>(?-i:[A-Z][a-z]+)|.+? team) (?:is|are) (?:responsible for
    |in charge of) (?P<what>.+)""": "{who} owns {what}",
    r"(?P<who>.+?) is the owner of (?P<what>.+)": "{who} owns {what}",
    rf"""(?P<who>(?!the )\S+(?: \S+)?) (?:is|(?:has )?(?:took|taken|takes) over as
    |became)(?: the| our)? (?:new )?(?P<post>{_POST})""": "the {post} is {who}",
    r"(?P<what>.+?) belongs? to (?P<who>.+ team|(?-i:[A-Z][a-z]+))": "{what} is owned by {who}",
    rf"""(?P<what>.+?) (?:(?:is|are)(?: deployed| hosted| running)?|runs?|lives?|deploys?|moved) (?:in|to
    |on) (?P<region>{_REGION})""": "the region for {what} is {region}",
    r"""(?P<what>.+?) is an? (?P<tool>(?!(?:new|old|good|big|small|simple|separate) )\S+) (?:app|application
    |project|service|site|codebase)""": "{what} is {tool}",
    rf"""{_WE}(?:ripped|took|taken|pulled|stripped|cut|tore|yanked) (?P<what>.+?) (?:out of|out from|off of
    |off|out)(?P<where> .+)?""": "removed {what} in{where}",
    r"(?P<who>.+?) ha(?:s|ve) no (?:(?P<before>\S+) dependency|dependency on (?P<after>.+))": (
        "{who} does not depend on {before}{after}"
    ),
    r"(?P<what>.+?)(?<!\d) (?:is|are) out": "drop {what}",
    # A bare "killed Redis" is about a process.
    rf"""{_WE}(?!(?:killed|nuked|shut down) \S+$)(?:cancell?ed|killed|axed|nuked|scrapped|deprecated
    |turned off|shut down) (?P<what>.+)""": "dropped {what}",
    r"(?P<what>.+?) (?:is|are) supported (?:by|in) (?P<who>.+)": "{who} supports {what}",
    r"(?P<what>.+?) (?:is|are) (?:required|needed) (?:by|for|in|on) (?P<who>.+)": "{who} requires {what}",
}


def reworded(words: str) -> str:
    for shape, plainly in _REWORDINGS.items():
        if found := parts(pattern(shape), words):
            return " ".join(plainly.format_map(found).split()).removesuffix(" in")
    return words
