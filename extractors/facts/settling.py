"""Whether a prompt looks like a decision or a correction, so that the agent is asked to put it into a sentence."""

from collections.abc import Sequence

from ..exchanges.words import reads_as_english, subject_terms
from . import doubts
from .judge.verdicts import Judged, JudgedTurn, Reply, Sense
from .wording import pattern, says

# A request costs the agent a call, so more is asked here than of a fact.
_LASTS, _REFUSES, _ACCEPTS = 0.7, 0.6, 0.7
_LASTS_IN_A_REFUSAL = 0.3
_FEWEST_TERMS = 2
# The judge knows English. Elsewhere people's own marks of a standing word stand in for it: "from now on", "always",
# "never", "instead", "no longer", "we use", "decided", "prefer", and an opening "no,". The agent then decides.
_SPACED = {
    "German": r"ab (?:jetzt|sofort)|künftig|in zukunft|immer(?! noch| wieder)"
    r"|(?:bitte|aber|wir|und) nie|nie (?:wieder|mehr|direkt|ohne)|niemals|(?:an)?statt|stattdessen"
    r"|wir (?:nutzen|verwenden|benutzen|nehmen)|(?:nutzen|verwenden|benutzen|nehmen) wir|entschieden|bevorzug\w+",
    "Dutch": r"voortaan|vanaf nu|altijd|nooit|in plaats van|w(?:e|ij) gebruiken|gebruiken we|besloten|liever",
    "Scandinavian": r"från och med nu|fra nå av|fra nu af|all?tid|aldri[g]?|i ?stället för|i stedet for"
    r"|vi (?:använder|bruker|bruger)",
    "French": r"désormais|dorénavant|à partir de maintenant|(?<!est )toujours(?! pas)|jamais|au lieu d\w*|plutôt qu\w*"
    r"|(?:on|nous) (?:n['’])?utilis\w+|décidé|préfère",
    "Spanish": r"a partir de ahora|de ahora en adelante|siempre|nunca|en (?:vez|lugar) de|usamos|usaremos|utilizamos"
    r"|decidi(?:do|mos)|prefiero",
    "Portuguese": r"a partir de agora|daqui (?:em|pra|para) (?:diante|frente)|sempre|em vez de|ao invés de|vamos usar"
    r"|prefiro",
    "Italian": r"d['’]ora in (?:poi|avanti)|da ora in poi|non \w+ mai|invece di|al posto di|usiamo|deciso|preferisco",
    "Polish and Czech": r"od teraz|odteď|zawsze|vždy\w*|nigdy|nikdy|zamiast|namísto|używamy|používáme|zdecydowa\w+",
    "Russian and Ukrainian": r"отныне|впредь|с этого момента|відтепер|всегда|завжди|никогда|ніколи|вместо|замість"
    r"|используем|використовуємо|решили|вирішили|предпочита\w+",
    "Turkish": r"bundan (?:sonra|böyle)|her zaman|asla|yerine|kullanıyoruz|kullanacağız|karar verd\w+",
    "Indonesian": r"mulai sekarang|selalu|jangan pernah|alih-alih|kita (?:pakai|gunakan)",
    "Vietnamese": r"từ (?:giờ|nay|bây giờ)|luôn luôn|bao giờ|thay vì|quyết định",
}
_UNSPACED = {
    "Chinese": "以[后後][都请請不一要别別]|从现在|從現在|今[后後]|一律|统一|統一"
    "|始终|始終|永[远遠]|禁止|改用|而不是|不再|我[们們](?:使?用|决定|決定)",
    "Japanese": "これからは|常に|必ず|絶対に|ではなく|じゃなく|代わりに|ことに(?:し|す)|統一",
    "Korean": "앞으로|항상|절대|대신|말고|기로 (?:했|하|결정)",
    "Hindi": "अब से|हमेशा|कभी (?:नहीं|मत|भी)|के बजाय|की जगह",
    "Arabic": "من الآن|دائم[اً]|أبد[اً]|بدل\\S* من|قررنا",
    "Thai": "ต่อไปนี้|เสมอ|ห้าม|แทนที่",
}
_OPENING_NO = (
    r"^\W*(?:nein|nee|nej|non|não|нет|ні|hayır|tidak|không|不对|不對|不是|いや|いいえ|違う|아니요?)\s*[,，、.!]"
)


def settles_something(prompt: JudgedTurn, agreed: float) -> bool:
    """`agreed` is how sure it is that the prompt accepts or picks something that the agent proposed."""
    if not prompt.sentences or _asks_about_a_quotation(prompt.sentences):
        return False
    stated = [each for each in prompt.sentences if _is_a_statement(each)]
    if agreed >= _ACCEPTS or any(_has_a_foreign_mark(each.sentence.text) for each in stated):
        return True
    bar = _LASTS_IN_A_REFUSAL if prompt.reply[Reply.REFUSES] >= _REFUSES else _LASTS
    return any(_is_a_choice(each) >= bar and reads_as_english(each.sentence.text) for each in stated)


def _asks_about_a_quotation(sentences: Sequence[Judged]) -> bool:
    """People paste a passage, and put their question on a line of its own before or after it."""
    first, last = sentences[0].sentence, sentences[-1].sentence
    closes = last.line != first.line and last.start == last.line and doubts.doubt_in(last.text) in doubts.ASKING
    return closes or (first.text.endswith(":") and doubts.doubt_in(first.text) in doubts.ASKING)


def _is_a_statement(judged: Judged) -> bool:
    text = judged.sentence.text
    is_passing = doubts.ends_in_question_mark(text) or doubts.is_for_one_occasion(text)
    return judged.sentence.is_prose and not is_passing and len(subject_terms(text)) >= _FEWEST_TERMS


def _is_a_choice(judged: Judged) -> float:
    return judged.lasts - judged.senses.get(Sense.LESSON, 0)


def _has_a_foreign_mark(text: str) -> bool:
    marks = "|".join((rf"\b(?:{'|'.join(_SPACED.values())})\b", *_UNSPACED.values(), _OPENING_NO))
    return says(pattern(marks), text)
