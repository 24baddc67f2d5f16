"""Which words of a text say what it is about, in any language."""

import re

from ..terms import STOP_WORDS, terms

# What people say to steer a conversation. It matches earlier small talk very well, and is about nothing.
_CHATTER = frozenset(
    terms(
        """
        yes yeah yep yup nope ok okay sure right fine good great nice cool perfect awesome excellent exactly agreed lgtm
        thanks thank thx cheers please sorry hi hello hey bye morning afternoon evening night today hmm hm oh ah oops
        lol alright go ahead continue proceed carry keep next try stop wait moment ready done back never mind sounds
        looks seems think know want need like let us one another thing something way really actually maybe still well
        get got make use tell say onto upon within among toward
        """
    )
)
# Any coding task or chore has these, even if this project's memory is too young to show it.
_EVERYDAY = frozenset(
    terms(
        """
        add fix change update remove create write read run check look find show see help work start end set put give
        take come break fail pass test bug error issue problem wrong correct expect actual behaviour behavior existing
        current new old first last code file function method line case result return value call implement support
        handle cause happen reason instead without since every always also even already sometimes now time way
        repro reproduce regression investigate report user project repo py js ts go src decide agree exact day ignore
        commit branch main master pr pull request review rebase merge conflict push lint linter comment description
        stage stash amend squash
        latest short quick small meaningful proper better best easy wonder idea plan step approach explain understand
        chat talk ask question point part bit lot little much many couple kind sure possible enough follow finish
        leave left open close list item next rest mean guess assume feel
        """
    )
)
# Search terms keep these, since only English has its stop words taken out.
_FOREIGN_GRAMMAR = frozenset(
    """
    der die das den dem des ein eine einen einem einer und oder aber nicht kein keine ist sind war wird werden hat haben
    ich du wir ihr sie es mit von zu zum zur für auf aus bei nach im wie wenn dass auch noch nur schon bitte danke kann
    kannst können soll sollen muss sich uns mir dann also ja nein mach weiter warum wo
    el la los las un una unos y o pero que qué de del en con por para es son está están se lo le al su sus no sí si como
    cómo cuando más muy este esta esto hay gracias favor puedes porque ya
    les une et ou mais pas ne est sont du au aux dans pour avec sur ce cette il elle nous vous je qui oui non merci
    os um uma não sim com na dos das ao é são você isso obrigado il gli di che per della sono questo grazie
    het een van niet op dat met voor zijn wij
    и в не на что с по как это для к но да нет из у мы я ты вы он она то же если или за от так бы пожалуйста спасибо
    """.split()  # noqa: SIM905
)
_FOREIGN_GRAMMAR_TERMS = frozenset(terms(" ".join(_FOREIGN_GRAMMAR)))
# Scripts without spaces are indexed by pairs of characters, so their grammar is taken out before the pairs are made:
# Japanese syllables, the commonest particles and pronouns of Chinese, and the endings of Korean words.
_UNSPACED_GRAMMAR = re.compile(
    r"可以|应该|如何|因为|所以|但是|如果|已经|现在|时候|问题|使用|决定|決定|继续|需要|一[个個下些]|[请請](?!求)"
    r"|[\u3040-\u309f的了是在我你他她它们們这這那吗嗎呢吧啊么麼什怎和与與把被就都也还還又很不没沒有要好谢謝帮幫]"
    r"|(?:[합습입]니[다까]|했[어습]?|[해어세]요|에서|으로|[은는이가을를에의도로와과요])+\b"
)
_LONE_CHARACTER = re.compile(r"[\u3040-\ud7af]")
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00c0-\u024f]")
_ANSWER = re.compile(
    r"\W*(?:(?:yes|yeah|yep|yup|no|nope|nah|sure|agreed?|exactly|right|correct|wrong|not|don['’]?t|neither|both|but"
    r"|actually|instead|option|the (?:first|second|third|last|former|latter)|ja|nein|genau|sí|oui|non|sim|não|да|нет"
    r"|\d|[a-d](?=\s*[,.)]|$))\b(?!\.\s+\w+.{80})|はい|いいえ|いや|是的|对|對|不|好的|第[一二三]|네|아니)",
    re.IGNORECASE,
)
_PICK = re.compile(
    r"\b(?:first|second|third|fourth|former|latter|last one|option \w"
    r"|erste|zweite|dritte|primer[ao]|segund[ao]|tercer[ao])\b"
    r"|(?<![\w.])[1-9](?![\w.]\d|\w)|^\W*[a-d](?:\W*$|[,.)]| \+)|第[一二三]|番目",
    re.IGNORECASE,
)
_CHANGE_OF_SUBJECT = re.compile(
    r"(?:^|(?<=[.,!:] ))(?:btw|by the way|unrelated|separately|(?:different|new|next|other) (?:topic|question|task)"
    r"|übrigens|anderes thema|otra cosa|por cierto|au fait|autre chose)\b|^(?:ところで|另外|顺便)",
    re.IGNORECASE,
)
_PROPOSAL = re.compile(
    r"[?？](?:\W|$)|\b(?:(?:I|we)(?:['’]d| can| could| would| suggest| propose| recommend)|options?|either)\b",
    re.IGNORECASE,
)
_TERMINAL = re.compile(r"❯ |^\s*(?:\$ \w|\[[\w:.-]+\] )", re.MULTILINE)
_TROUBLE = re.compile(r"error|fail|panic|fatal|exception|denied|refused|undefined|cannot", re.IGNORECASE)
_ERROR_LINE = re.compile(r"^\s*(?:error|fatal|panic): .*", re.MULTILINE)
_CAUSE_TERMS, _WORDS_OF_A_REPORT = 4, 30
_READ_CHARS = 2_000


def reads_as_english(text: str) -> bool:
    """Also true of code and of a few bare names."""
    words = _WORD.findall(text[:_READ_CHARS].lower())
    english = sum(word in STOP_WORDS for word in words)
    foreign = sum(word in _FOREIGN_GRAMMAR for word in words) + len(_NOT_LATIN.findall(text[:_READ_CHARS])) / 3
    return foreign <= max(english, 1) and (english > 0 or any(word.isascii() for word in words) or not words)


def subject_terms(text: str) -> list[str]:
    """Its search terms, less small talk and grammar."""
    if reads_as_english(text):
        return [term for term in terms(text) if term not in _CHATTER]
    found = (term for term in terms(_UNSPACED_GRAMMAR.sub(" ", text)) if not _LONE_CHARACTER.fullmatch(term))
    return [term for term in found if term not in _CHATTER and term not in _FOREIGN_GRAMMAR_TERMS]


def opens_with_an_answer(text: str) -> bool:
    """Such as "yes", "the second" or "no, X"."""
    return _ANSWER.match(text[:200]) is not None


def announces_a_change(text: str) -> bool:
    """Such as "by the way", at its very start."""
    return _CHANGE_OF_SUBJECT.search(text[:30]) is not None


def proposes(text: str) -> bool:
    """Whether it asks or offers something, so that what the user says next may be the answer."""
    return _PROPOSAL.search(text) is not None


def is_everyday(term: str) -> bool:
    return term in _EVERYDAY


def picks_from_a_list(text: str) -> bool:
    """Such as "the second" or "do 2"."""
    return _PICK.search(text[:40]) is not None


def has_terminal_output(text: str) -> bool:
    return _TERMINAL.search(text) is not None


def pasted_cause(text: str) -> set[str]:
    """The terms that end a pasted error, where programs put its cause. None if the writer says much besides."""
    errors = list(_ERROR_LINE.finditer(text))
    if not errors:
        return set()
    before = _TERMINAL.split(text[: errors[0].start()])[0]
    if len(f"{before} {text[errors[-1].end() :]}".split()) > _WORDS_OF_A_REPORT:
        return set()
    return set(subject_terms(errors[-1][0].rpartition(": ")[2])[-_CAUSE_TERMS:])


def without_routine_output(text: str) -> str:
    """The writer's own words, and the lines that tell what went wrong."""
    lines = (line if _TROUBLE.search(line) else _TERMINAL.split(line)[0] for line in text.split("\n"))
    kept = [line for line in lines if _TROUBLE.search(line) or not STOP_WORDS.isdisjoint(line.lower().split())]
    return "\n".join(kept) or text
