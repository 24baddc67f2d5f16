"""Where sessions are cut, however their turns arrive."""

import pytest

from support.exchanges import COLOURS, RETRIES, RETRIES_AGAIN, cuts, exchanges, settled, turns
from support.memory import Memory

GERMAN = [
    [
        "Wie soll der Zahlungsdienst fehlgeschlagene Zustellungen wiederholen?",
        "Ich kann die Zustellungen mit wachsender Pause wiederholen oder mit fester Pause. Was ist dir lieber?",
        "Das erste bitte",
        "Der Zahlungsdienst wiederholt die Zustellungen jetzt mit wachsender Pause.",
    ],
    [
        "Gib der Startseite eine dunklere Farbpalette, größere Überschriften, runde Schaltflächen und ein neues Logo.",
        "Die Startseite hat jetzt eine dunklere Farbpalette und ein neues Logo.",
    ],
]
CHINESE = [
    [
        "支付服务应该怎么重试失败的回调？",
        "可以用指数退避重试回调，也可以用固定间隔。你选哪个？",
        "第一个",
        "支付回调已改为指数退避重试。",
    ],
    ["把首页配色改成深蓝色，标题字体换成更大的宋体，按钮加上圆角。", "首页配色和标题字体都改好了。"],
]
SUBJECTS = [RETRIES, COLOURS, RETRIES_AGAIN]


def said(subjects):
    return [text for subject in subjects for text in subject]


@pytest.mark.parametrize("subjects", [SUBJECTS, GERMAN, CHINESE], ids=["english", "german", "chinese"])
def test_a_session_is_cut_alike_in_a_batch_and_turn_by_turn(memory, subjects):
    memory.observe(*turns(said(subjects), "batch"))
    for turn in turns(said(subjects), "live"):
        memory.observe(turn)
    assert cuts(memory, session="batch") == cuts(memory, session="live") == subjects


def test_a_late_turn_joins_the_exchange_that_it_belongs_to(memory):
    sent = turns(RETRIES + COLOURS)
    memory.observe(sent[1], sent[3], sent[4], sent[5])
    for late in (sent[2], sent[0]):
        memory.observe(late)
    assert cuts(memory) == [RETRIES, COLOURS]
    assert exchanges(memory, "startedAt")[0]["startedAt"].startswith("2026-03-01T10:00")


def test_a_later_exchange_revisits_an_earlier_one_whichever_arrives_first(memory):
    memory.observe(*turns(RETRIES_AGAIN, "later", "2026-04-01"))
    memory.observe(*turns(RETRIES + COLOURS))
    first, other, later = exchanges(memory, "id revisits { id } revisitedBy { id }")
    assert (later["revisits"], first["revisitedBy"]) == ([{"id": first["id"]}], [{"id": later["id"]}])
    assert first["revisits"] == later["revisitedBy"] == other["revisits"] == other["revisitedBy"] == []


def test_words_alone_cut_and_link(make_home, project):
    memory = settled(Memory(make_home(settings={"embedding": {"enabled": False}}).up().client, project))
    memory.observe(*turns(said(SUBJECTS)))
    assert cuts(memory) == SUBJECTS
    first, _, later = exchanges(memory, "id revisits { id }")
    assert later["revisits"] == [{"id": first["id"]}]
