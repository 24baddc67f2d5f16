"""Statements that something uses, runs on or relates to something else: "the docs are built with Sphinx"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...schema.drafts import PROJECT_SUBJECT
from ...schema.kinds import FactKind
from ...schema.vocabulary import FILLS_ROLE
from ..entities.lexicon import ALWAYS, NEVER, Use
from ..entities.proper_names import is_common
from .claims import Claim, Setting
from .phrases import (
    PREPOSITION,
    ROLE_NOUNS,
    Scope,
    Thing,
    bare,
    head_and_tail,
    is_noun_phrase,
    is_project,
    prepositional,
    without_backend,
)
from .wording import base_form, masked, participle_of, parts, pattern, says, singular, third_person, word_set

_STORING = word_set("store keep live save persist hold")
# These say no more than that the object does its usual job.
_NEUTRAL = _STORING | word_set(
    """use run do handle manage build power serve go host deploy track send generate provide sign hash check ship
    back base implement make drive route process render style provision define schedule collect report monitor
    encrypt execute enforce compile publish deliver forward index queue orchestrate authenticate happen sit be
    draw stick standardise standardize"""
)
# Saying "now" with these adds an object and replaces none.
_ADDITIVE = word_set(
    """support depend need require import call accept include talk read write allow connect rely integrate consume
    expose provide maintain wrap extend emit export fetch pull push query subscribe load contain review post notify
    upload produce"""
)
VERBS = (
    _NEUTRAL
    | _ADDITIVE
    | word_set("target return listen own parse cache log lint format bundle validate install pin speak point")
)
_PREDICATES = {"rely on": "depends on", "need": "depends on", "require": "depends on", "use": "uses"}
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
_NO_SUBJECT = pattern(r"^(?:use|run|go|need|with|using|via) ")
_ORDER = pattern(r"^(?:add|fix|make|remove|write|update|create|show|keep|annotate|implement|use|put|move|delete) ")
# "The bottleneck is Redis" passes judgement on it.
_VERDICT = pattern(
    r"""\b(?:problem|issue|culprit|cause|bottleneck|suspect|reason|answer|alternative|option|candidate|winner|favou?rite
    |difference|exception|example|question|risk|blocker|part|thing|next|last|best|worst|only|old|previous|guess|bet)$
    |^(?:the |my |our )?(?:old|previous|next|best|worst|other)\b"""
)
_COMPONENTS = word_set("api backend frontend server client stack site app service")
_SOURCE_KINDS = ("file", "folder")
_VAGUE_SUBJECTS = frozenset({PROJECT_SUBJECT, "data", "files", "state", "stuff", "things", "app", "code"})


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


def read(words: str, setting: Setting) -> list[Claim]:
    for usage in _readings(words, setting):
        if claims := claims_of(usage, setting):
            return claims
    return []


def _readings(words: str, setting: Setting) -> Iterator[Usage]:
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
        for subject, verb, rest in around_verb(words, setting):
            yield from _objects(subject, verb, rest, setting)


def around_verb(words: str, setting: Setting, verbs: frozenset[str] = VERBS) -> Iterator[tuple[str, str, str]]:
    """Each way to cut "subject verb rest" at a present-tense verb, the likeliest first."""
    tokens = list(re.finditer(r"\S+", masked(words)))
    if not tokens or says(_ORDER, words):
        return
    parsed = setting.shape.written if setting.shape and setting.shape.present else None
    places = []
    for index, token in enumerate(tokens[1:-1], 1):
        word, before = token.group().lower(), tokens[index - 1].group().lower()
        verb = "have" if word == "has" else "go" if word == "goes" else singular(word)
        if (
            verb in verbs
            and verb not in ("be", "do", "back", "base")
            and bare(before)
            and before not in PREPOSITION.split("|")
        ):
            # "Nightly builds run on Jenkins": a plural subject takes the bare verb.
            agrees = (word == verb) == (singular(before) != before or before in ("we", "i", "you")) or setting.negated
            noun = singular(tokens[index + 1].group().lower()) in verbs and index + 2 < len(tokens)
            noun = noun and tokens[index + 1].group().lower() in verbs and word != verb
            places.append((noun, word != parsed, not agrees, index, verb))
    for *_, index, verb in sorted(places)[:2]:
        yield words[: tokens[index].start()].strip(), verb, words[tokens[index].end() :].strip()


def _objects(subject: str, verb: str, rest: str, setting: Setting, participle: str = "") -> Iterator[Usage]:
    """One reading for each phrase that could be the object: technologies first."""
    phrases = prepositional(rest)
    readings = []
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
            readings.append(
                Usage(subject, verb, link, tuple(found), about.strip(), direct, bool(participle), participle)
            )
    yield from sorted(readings, key=lambda usage: (usage.things[0].technology is None, _names_ecosystem(usage)))


def _names_ecosystem(usage: Usage) -> bool:
    """In "we install Python packages with uv", Python only says which packages."""
    technology = usage.things[0].technology
    return not usage.link and technology is not None and technology.uses[0].category.name == "written in"


def _identities(subject: str, rest: str, setting: Setting) -> Iterator[Usage]:
    """ "The package manager is pnpm", "pnpm is our package manager", "the site is on Netlify"."""
    if re.match(r"(?:on|in|behind) ", rest):
        yield from (each for each in _objects(subject, "be", rest, setting) if _is_place(each.things[0]))
        return
    head, tail = head_and_tail(rest)
    described = setting.deliberate and not says(_VERDICT, subject) and setting.phrases.things(head)
    for role, name in ((subject, head), (head, subject)):
        tools = setting.phrases.things(name)
        role, where = head_and_tail(re.sub(r" of choice\b", "", role))
        if tools and tools[0].technology and (role is not head or re.match(r"(?:our|the) ", role, re.IGNORECASE)):
            cues = {cue for use in tools[0].technology.uses for cue in use.category.cues} | ROLE_NOUNS
            words = without_backend(bare(role)).split()
            if words and words[-1].lower() in cues and (name is head or re.match(r"our |the ", head, re.IGNORECASE)):
                owner = " ".join(w for w in words if w.lower() not in cues and w.lower() not in ("main", "default"))
                restated = " ".join(word for word in words if word.lower() in cues)
                yield Usage(owner, "be", "", tuple(tools), f"for {restated} {where} {tail}".strip())
    if described and (_is_material(described[0]) or _is_surely_tool(subject, head, described[0], setting)):
        yield Usage(subject, "be", "", tuple(described), tail)


def _is_surely_tool(subject: str, written: str, thing: Thing, setting: Setting) -> bool:
    """In "the icon is black" the formatter is not meant."""
    known = thing.technology is not None and thing.technology.uses[0].category.name != "data format"
    ordinary = written in setting.phrases.lexicon.ordinary and bare(subject).lower() not in _COMPONENTS
    return known and not ordinary and not is_project(subject)


def _is_material(thing: Thing) -> bool:
    """ "The frontend is TypeScript" says what it is made of. "The problem is Redis" does not."""
    roles = ("written in", "web framework", "UI framework", "app framework")
    return thing.technology is not None and thing.technology.uses[0].category.name in roles


def _is_place(thing: Thing) -> bool:
    return thing.technology is not None and thing.technology.uses[0].category.one != NEVER


def claims_of(usage: Usage, setting: Setting) -> list[Claim]:
    if not usage.things or not is_noun_phrase(head_and_tail(usage.subject)[0] if usage.subject else ""):
        return []
    several = replace(setting, added=setting.added or len(usage.things) > 1)
    claims = [_claim(usage, thing, several) for thing in usage.things]
    return [claim for claim in claims if claim] if all(claims) else []


def use_of(thing: Thing, *context: str) -> Use | None:
    words = re.findall(r"[\w/-]+", " ".join(context).lower())
    return thing.technology.use_suggested_by(words) if thing.technology else None


def _claim(usage: Usage, thing: Thing, setting: Setting) -> Claim | None:
    use = use_of(thing, usage.subject, usage.verb, usage.written, usage.about, usage.direct_object)
    if not _is_telling(usage, thing, setting):
        return None
    written_in = usage.written == "written" or (usage.verb == "write" and usage.link in ("in", "with"))
    does_its_job = usage.verb in _NEUTRAL or written_in or (use and usage.verb in use.category.cues)
    storing = usage.verb in _STORING or (usage.verb == "go" and usage.link in ("to", "into", "in"))
    storing = storing or (usage.verb == "be" and usage.link == "in")
    stored = storing and (use.category.store if use else thing.kind in _SOURCE_KINDS)
    if stored and use and bare(usage.direct_object or usage.subject).lower() in use.category.cues | {"everything"}:
        stored = False  # "Stores its data in" names no particular thing.
    subject, about = usage.subject, usage.about
    if usage.direct_object and (stored or is_project(subject)):
        subject, about = usage.direct_object, f"in {subject} {about}"
    elif usage.direct_object:
        about = f"for {usage.direct_object} {about}"
    scope = setting.phrases.scope(subject, about.strip(), use if does_its_job else None)
    if scope is None:
        return None
    if thing.version and (does_its_job or usage.verb in ("require", "need", "target")):
        return version_claim(thing, scope, setting, "version" if does_its_job else "min version")
    if stored:
        base = "stored in" if use else "located in"
        exclusive = setting.changed or scope.subject.lower() not in _VAGUE_SUBJECTS or bool(scope.restated)
    elif use and does_its_job:
        base = use.predicate
        purpose = bool(scope.restated or usage.verb != "use" or re.search(r"\b(?:for|as) ", usage.about))
        exclusive = use.category.one == ALWAYS or (use.category.one != NEVER and (purpose or setting.changed))
    else:
        base, exclusive = _verb_predicate(usage), setting.changed and _takes_one(usage)
        exclusive = exclusive or (base == "hosted on" and use is None)
        if usage.verb == "maintain" and usage.passive:
            exclusive = setting.changed
        if usage.verb in ("own", "maintain") and not usage.passive:
            return _ownership(usage, thing, scope, setting)
    name = f"{thing.name} {thing.version}".strip()
    withdraws = (
        scope.withdrawals(name, None if does_its_job or base == "depends on" else base) if setting.negated else ()
    )
    if withdraws and not thing.kind and singular(name) != name:
        withdraws += tuple(replace(each, object=singular(name)) for each in withdraws)
    return Claim(
        _rule(base, use, setting) if does_its_job else "relation",
        FactKind.FACT,
        0.85 if use else 0.7,
        scope.subject,
        scope.predicate(base),
        name,
        thing.kind,
        negated=setting.negated,
        exclusive=exclusive and not setting.added and not setting.negated,
        withdraws=withdraws,
    )


def _takes_one(usage: Usage) -> bool:
    """ "It runs on X now" replaces something. "It sends webhooks now" adds something."""
    return usage.verb not in _ADDITIVE | {"use"} if usage.link else usage.verb in ("return", "target", "speak", "run")


def _rule(predicate: str, use: Use | None, setting: Setting) -> str:
    several = setting.added or setting.negated or predicate == "uses" or (use is not None and use.category.one == NEVER)
    return "usage" if several else FILLS_ROLE


def _is_telling(usage: Usage, thing: Thing, setting: Setting) -> bool:
    """ "The loop uses a counter" has the shape, and is not worth an entity."""
    if usage.verb in ("go", "do", "make", "check", "keep") and not usage.link:
        return False
    if usage.passive and usage.verb not in VERBS and not thing.technology:
        return False
    if usage.passive and usage.verb in _EPISODES:
        return False
    if thing.is_tool or (thing.kind in _SOURCE_KINDS and usage.verb in _STORING | {"define", "pin", "go"}):
        return not (is_project(usage.subject) and usage.verb in ("need", "test", "read", "call") and not thing.version)
    shape = setting.shape
    misread = (
        shape is not None
        and (shape.imperative or shape.verb not in (usage.verb, "be"))
        and not is_project(usage.subject)
    )
    if setting.negated and not setting.changed and not is_project(usage.subject):
        return False
    if not setting.deliberate or (misread and not usage.passive and usage.verb not in ("own", "use", "review")):
        return False
    if usage.subject.lower() in ("i", "you") and usage.verb != "use":
        return False
    if usage.verb == "review":  # Also a noun, and an order.
        return usage.subject.istitle() and not is_common(usage.subject)
    if usage.verb in ("own", "maintain", "depend", "support"):
        return True
    return (thing.named and not thing.name[0].isdigit()) or (
        usage.verb == "use" and is_project(usage.subject) and thing.generic
    )


_EPISODES = word_set(
    "break block cause fail fix confuse affect reject kill move migrate switch replace remove change update"
)


def _verb_predicate(usage: Usage) -> str:
    if usage.passive:
        return (
            "hosted on" if usage.verb in ("host", "deploy") and usage.link != "by" else f"{usage.written} {usage.link}"
        )
    if usage.direct_object and is_project(usage.subject):  # "We build images with" is "images are built with".
        return _verb_predicate(replace(usage, passive=True, written=participle_of(usage.verb)))
    phrase = f"{usage.verb} {usage.link}".strip()
    return _PREDICATES.get(phrase) or f"{third_person(usage.verb)} {usage.link}".strip()


def _ownership(usage: Usage, owned: Thing, scope: Scope, setting: Setting) -> Claim:
    """Turned round, so that a change of owner stays within one slot."""
    return Claim(
        "relation" if setting.added else FILLS_ROLE,
        FactKind.FACT,
        0.8,
        owned.name,
        scope.predicate(f"{participle_of(usage.verb)} by"),
        bare(usage.subject) if scope.subject != PROJECT_SUBJECT else PROJECT_SUBJECT,
        negated=setting.negated,
        exclusive=setting.changed and not setting.added and not setting.negated,
    )


def version_claim(thing: Thing, scope: Scope, setting: Setting, base: str = "version") -> Claim:
    where = {part.lower() for part in (scope.subject, *scope.qualifiers)} - {PROJECT_SUBJECT}
    return Claim(
        "version",
        FactKind.FACT,
        0.85,
        thing.name,
        Scope(qualifiers=tuple(sorted(where))).predicate(base),
        value=thing.version,
        negated=setting.negated,
        exclusive=not setting.added and not setting.negated,
    )
