"""The ways to cut a statement into a subject, a verb and the tool that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..entities.lexicon import NEVER, Use
from .claims import Setting
from .phrases import PREPOSITION, Thing, bare, head_and_tail, is_project, prepositional, without_backend
from .roles import ROLE_NOUNS, use_for_job
from .verbs import EPISODES, INSTRUMENT, VERBS
from .wording import base_form, masked, parts, pattern, says, singular, word_set

_LINK = "with|on|in|by|via|through|using|from|to|into|under|at|behind|against|as"
_PARTICIPLE = r"\w{2,}ed|built|done|run|kept|sent|written|made|held|driven|drawn|shown|read|caught|taken"
_PASSIVE = pattern(
    rf"(?P<subject>.+?) (?:is|are|gets?) (?:all |being )?(?P<verb>{_PARTICIPLE})(?: out)? (?P<rest>(?:{_LINK}|for) .+)"
)
_PROGRESSIVE = pattern(
    r"(?P<subject>.+?) (?:is|are|am|ha(?:ve|s) been) (?P<verb>using|running|hosting|storing|supporting) (?P<rest>.+)"
)
_COPULA = pattern(r"(?P<subject>.+?) (?:is|are) (?P<rest>.+)")
_ACTS = pattern(r"(?P<object>.+?) (?:handles|manages|powers|hosts|serves|runs|stores|builds) (?P<subject>.+)")
_DOER = pattern(r"(?:er|or|tool|library|framework|service)$")
_NO_SUBJECT = pattern(r"^(?:use|run|go|need|with|using|via) ")
_ORDER = pattern(r"^(?:add|fix|make|remove|write|update|create|show|keep|annotate|implement|use|put|move|delete) ")
# "The bottleneck is Redis" passes judgement on it.
_VERDICT = pattern(
    r"""\b(?:problem|issue|culprit|cause|bottleneck|suspect|reason|answer|alternative|option|candidate|winner|favou?rite
    |difference|exception|example|question|risk|blocker|part|thing|next|last|best|worst|only|old|previous|guess|bet)$
    |^(?:the |my |our )?(?:old|previous|next|best|worst|other)\b"""
)
_COMPONENTS = word_set("api backend frontend server client stack site app service")
_JOB = pattern(r"we (?P<verb>[a-z]+)(?<!ed) .+ (?:with|via|through|using) .+")
_NO_JOBS = word_set("are have had were will would should must can always never only")
_WITH_TOOL = pattern(r" (?:with|via|through|using) ")


@dataclass(frozen=True, slots=True)
class Usage:
    """`about` holds the words that say where it applies, as prepositional phrases."""

    subject: str
    verb: str
    link: str
    things: tuple[Thing, ...]
    about: str = ""
    direct_object: str = ""
    passive: bool = False
    written: str = ""


def readings(words: str, setting: Setting) -> Iterator[Usage]:
    things = setting.phrases.things
    if found := parts(_PASSIVE, words):
        verb = base_form(found["verb"], VERBS)
        if verb == "use":
            yield Usage("", "use", "", tuple(things(found["subject"])), re.sub(r"^(?:by|as) ", "for ", found["rest"]))
        else:
            yield from _objects(found["subject"], verb, found["rest"], setting, found["verb"].lower())
    elif found := parts(_PROGRESSIVE, words):
        yield from _objects(found["subject"], base_form(found["verb"], VERBS), found["rest"], setting)
    elif found := parts(_COPULA, words):
        yield from _identities(found["subject"], found["rest"], setting)
    else:
        found = parts(_ACTS, words)
        # "Stripe handles payments" gives Stripe a job. "Pre-commit runs Ruff" gives Ruff one.
        tools = things(found["object"]) if found and not setting.phrases.lexicon.find(found["subject"]) else []
        # In "Java builds use Maven" the verb is still to come, and "builds with Gradle" has no object.
        if found and tools and tools[0].technology and not says(_NO_SUBJECT, found["subject"]):
            yield Usage(found["subject"], "handle", "by", tuple(tools))
        for subject, verb, rest in around_verb(words, setting, VERBS | _job_verb(words)):
            yield from _objects(subject, verb, rest, setting)


def _job_verb(words: str) -> set[str]:
    """Any verb will do in "we resize images with X"."""
    found = parts(_JOB, words)
    return {found["verb"]} - EPISODES - _NO_JOBS if found else set()


def around_verb(words: str, setting: Setting, verbs: frozenset[str] = VERBS) -> Iterator[tuple[str, str, str]]:
    """Each way to cut "subject verb rest" at a present-tense verb, the likeliest first."""
    tokens = list(re.finditer(r"\S+", masked(words)))
    if not tokens or says(_ORDER, words):
        return
    places = []
    for index, token in enumerate(tokens[1:-1], 1):
        word, before = token.group().lower(), tokens[index - 1].group().lower()
        verb = base_form(word) if word in ("has", "goes", "does") else singular(word)
        if (
            verb in verbs
            and (verb not in ("be", "do", "back", "base") or (verb == "do" and says(_WITH_TOOL, words)))
            and bare(before)
            and before not in PREPOSITION.split("|")
        ):
            # "Nightly builds run on Jenkins": a plural subject takes the bare verb.
            agrees = (word == verb) == (singular(before) != before or before in ("we", "i", "you")) or setting.negated
            noun = singular(tokens[index + 1].group().lower()) in verbs and index + 2 < len(tokens)
            noun = noun and tokens[index + 1].group().lower() in verbs and word != verb
            places.append((noun, not agrees, index, verb))
    for *_, index, verb in sorted(places)[:2]:
        yield words[: tokens[index].start()].strip(), verb, words[tokens[index].end() :].strip()


def _objects(subject: str, verb: str, rest: str, setting: Setting, participle: str = "") -> Iterator[Usage]:
    """One reading for each phrase that could be the object, the likeliest first."""
    phrases = prepositional(rest)
    cuts = []
    for index, (link, phrase) in enumerate(phrases[:3]):
        last = index + 1
        while last < len(phrases) and not phrases[last][0]:  # A list that its commas cut up.
            last += 1
        head, locally = head_and_tail(", ".join(each for _, each in phrases[index:last]) or phrase)
        direct = phrases[0][1] if index and not phrases[0][0] else ""
        others = [*phrases[bool(direct) : index], *phrases[last:]]
        about = " ".join([*(f"{word} {each}" for word, each in others), locally.replace("locally", "in local")])
        if (
            (link in _LINK.split("|") or not (index or link))
            and (index < 2 or not direct)
            and (found := setting.phrases.things(head))
        ):
            if verb == "use" and index:
                break
            cuts.append(Usage(subject, verb, link, tuple(found), about.strip(), direct, bool(participle), participle))
    yield from sorted((each for each in cuts if participle or verb in VERBS or each.link in INSTRUMENT), key=_doubt)


def _doubt(usage: Usage) -> int:
    """A known tool is the likeliest object, and then whatever follows "with"."""
    if usage.things[0].technology and not _names_ecosystem(usage):
        return 0
    return 1 if usage.link in INSTRUMENT else 2 if usage.things[0].technology else 3


def _names_ecosystem(usage: Usage) -> bool:
    """In "we install Python packages with uv", Python only says which packages."""
    technology = usage.things[0].technology
    return not usage.link and technology is not None and technology.uses[0].category.name == "written in"


def _identities(subject: str, rest: str, setting: Setting) -> Iterator[Usage]:
    """ "The package manager is pnpm", "pnpm is our package manager", "the site is on Netlify"."""
    if re.match(r"(?:on|in|behind) ", rest):
        yield from (each for each in _objects(subject, "be", rest, setting) if _is_place(each, setting))
        return
    head, tail = head_and_tail(rest)
    described = setting.deliberate and not says(_VERDICT, subject) and setting.phrases.things(head)
    for role, name in ((subject, head), (head, subject)):
        tools = setting.phrases.things(name)
        role, where = head_and_tail(re.sub(r" of choice\b", "", role))
        words = without_backend(bare(role)).split()
        # "The bundler is X" names one. "The database is X" as often describes it: "readonly", "NoSQL".
        if tools and (tools[0].technology or says(_DOER, role)) and (uses := possible_uses(tools[0], words, setting)):
            cues = {cue for use in uses for cue in use.category.cues} | ROLE_NOUNS
            if words and words[-1].lower() in cues and (name is head or re.match(r"our |the ", head, re.IGNORECASE)):
                cut = max((at + 1 for at, word in enumerate(words) if word.lower() not in cues), default=0)
                owner = " ".join(word for word in words[:cut] if word.lower() not in ("main", "default"))
                restated = " ".join(words[cut:])
                yield Usage(owner, "be", "", tuple(tools), f"for {restated} {where} {tail}".strip())
    if described and (_is_material(described[0]) or _is_surely_tool(subject, head, described[0], setting)):
        yield Usage(subject, "be", "", tuple(described), tail)


def possible_uses(thing: Thing, job: list[str], setting: Setting) -> list[Use]:
    if thing.technology:
        return thing.technology.uses
    use = use_for_job(setting.phrases.lexicon, job)
    return [use] if use and setting.deliberate and setting.phrases.is_unlisted_tool(thing) else []


def _is_surely_tool(subject: str, written: str, thing: Thing, setting: Setting) -> bool:
    """In "the icon is black" the formatter is not meant."""
    known = thing.technology is not None and thing.technology.uses[0].category.name != "data format"
    ordinary = written in setting.phrases.lexicon.ordinary and bare(subject).lower() not in _COMPONENTS
    return known and not ordinary and not is_project(subject)


def _is_material(thing: Thing) -> bool:
    """ "The frontend is TypeScript" says what it is made of. "The problem is Redis" does not."""
    roles = ("written in", "web framework", "UI framework", "app framework")
    return thing.technology is not None and thing.technology.uses[0].category.name in roles


def _is_place(usage: Usage, setting: Setting) -> bool:
    if technology := usage.things[0].technology:
        return technology.uses[0].category.one != NEVER
    return usage.link == "on" and setting.phrases.is_unlisted_tool(usage.things[0])
