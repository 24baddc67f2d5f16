import pytest

from everwhen.extractors.facts.settling import settles_something
from everwhen.schema.kinds import Role


@pytest.mark.parametrize(
    ("prompt", "settles"),
    [
        ("From now on we deploy only from the release branch.", True),
        ("no, we don't mock the database in this repo, tests use a real one", True),
        ("no, that's not it, the button is still grey", False),
        ("Wir nutzen ab sofort Podman für alle Container.", True),
        ("Non, les migrations vont dans db/changes.", True),
        ("Nunca subas las claves al repositorio.", True),
        ("Всегда запускай линтер перед коммитом.", True),
        ("Zawsze uruchamiaj testy przed wysłaniem zmian.", True),
        ("以后都用 pnpm 安装依赖。", True),
        ("これからはテストを先に書いてください。", True),
        ("Fix the failing test in the parser.", False),
        ("Should we always squash commits?", False),
        ("Skip the linter just this once.", False),
        ("All writes must go through the queue.\n\nwhat does that mean?", False),
        ("can you check this post:\n\nWe never ship on Fridays.", False),
        ("Der Test schlägt immer noch fehl.", False),
        ("Warum läuft der Build immer so lange?", False),
        ("Nie działa logowanie, popraw to.", False),
        ("Corrige le test qui échoue dans le parseur.", False),
        ("修复解析器里失败的测试。", False),
        ("```\nsiempre usamos tabs\n```", False),
    ],
)
def test_a_decision_or_a_correction_is_told_from_a_task_a_question_and_a_quotation(extractor, prompt, settles):
    assert settles_something(extractor.judged(Role.USER, prompt), 0) == settles
