import pytest

from everwhen.extractors.summaries.sameness import statement_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Don't push to the main branch!", "do not push to main branch"),
        ("Please run the linter, then commit.", "run linter then  commit"),
        ("We can’t use tabs", "we cannot use tabs."),
    ],
)
def test_spelling_alone_makes_no_difference(one, other):
    assert statement_key(one) == statement_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the timeout is 30 seconds", "the timeout is 60 seconds"),
        ("the limit is 1,000", "the limit is 1.000"),
        ("the offset is -5", "the offset is 5"),
        ("deploy gateway-v1 first", "deploy gateway-v2 first"),
        ("we write C", "we write C++"),
        ("ignore .env", "ignore env"),
        ("call Parse here", "call parse here"),
        ("take plan A", "take plan"),
        ("a few tests fail", "few tests fail"),
        ("always squash", "usually squash"),
        ("retry in staging", "retry only in staging"),
        ("we use Redis", "we don't use Redis"),
        ("No, retries are allowed", "No retries are allowed"),
        ("we use Redis", "we use Redis?"),
        ("billing calls auth", "auth calls billing"),
        ("run `echo the end`", "run `echo end`"),
        ("if x:\n  y\nz", "if x:\n  y\n  z"),
        ("cd ..", "cd ."),
    ],
)
def test_a_number_name_qualifier_or_negation_does(one, other):
    assert statement_key(one) != statement_key(other)
