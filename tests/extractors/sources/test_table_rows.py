"""Reading tables of facts as people save them."""

from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from everwhen.extractors.sources.dates import DateOrder
from everwhen.extractors.sources.tables.facts import Calendar, fact_of
from everwhen.extractors.sources.tables.rows import read_rows
from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import BadInput
from everwhen.schema.times import parse_instant

CALENDAR = Calendar(parse_instant("2026-06-01", UTC), UTC)


def facts(text: str) -> list[FactDraft]:
    return [fact_of(row.cells, "facts.csv", CALENDAR) for row in read_rows(text)]


def interval(start: str, end: str = "", order: DateOrder | None = None) -> tuple[int | None, int | None]:
    cells = {"text": "It holds.", "valid_from": start, "valid_to": end}
    fact = fact_of(cells, "facts.csv", Calendar(CALENDAR.now, UTC, order))
    return fact.valid_from, fact.valid_to


@pytest.mark.parametrize(
    "text",
    [
        'Subject;Predicate;Object;Valid From\n"Dana";owns;"billing, EU";2026-03-04\n',
        "SUBJECT\tRELATION\tOBJECT\tSTART\tEND\nDana\towns\tbilling, EU\t2026-03-04\t####-##-##\n",
        "Facts\nexported today,,\n\n,subject, predicate ,object,since,\n\n,,,,,\n"
        ', Dana , owns, "billing, EU",4 Mar 2026,\n',
        '[\n {\n  "subject": "Dana", "predicate": "owns",\n  "object": "billing, EU", "start": "2026-03-04"\n }\n]',
        "sep=|\nobject|validFrom|subject|predicate|notes\nbilling, EU|2026/3/4|Dana|owns|checked\n# the end\n",
        '{"Subject": "Dana", "predicate": "owns", "object": "billing, EU", '
        '"validFrom": "2026-03-04", "validTo": null}\n\n',
    ],
)
def test_a_row_is_the_same_fact_however_it_was_saved(text: str) -> None:
    assert facts(text) == facts('subject,predicate,object,valid_from\nDana,owns,"billing, EU",2026-03-04\n')


def test_a_bad_row_costs_only_itself_and_has_its_line() -> None:
    rows = list(read_rows('subject,predicate,object\na,p,"two\nlines"\nb,p,"open\nc,p,x,y\nd,p,ok\n'))
    assert [(row.line, bool(row.problem)) for row in rows] == [(2, False), (4, True), (5, True), (6, False)]
    rows = list(read_rows('{"text": "a"}\n{"text": \n[1]\n{"text": {"a": 1}}\n{"text": "b"}'))
    assert [row.line for row in rows if row.problem] == [2, 3, 4]


def test_numbers_and_words_for_nothing_stay_as_written() -> None:
    assert facts('{"subject": "python", "predicate": "version", "value": 3.10}')[0].value == "3.10"
    assert facts("subject,predicate,value\nNA,auth,none")[0].value == "none"


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2001", "2006", ("2001-01-01", "2007-01-01")),
        ("2001-##-##", "2006-12-##", ("2001-01-01", "2007-01-01")),
        ("19##-##-##", "195#-##-##", ("1900-01-01", "1960-01-01")),
        ("March 2020", "2020-04", ("2020-03-01", "2020-05-01")),
        ("2020-03-01", "2020-04-01", ("2020-03-01", "2020-04-01")),
        ("2020-03-01", "2020-03-01", ("2020-03-01", "2020-03-02")),
        ("25/12/2020", "12/26/2020 1:30 PM", ("2020-12-25", "2020-12-26T13:30")),
        ("2020-03-01 10:00 GMT+2", "1600000000", ("2020-03-01T08:00", "2020-09-13T12:26:40")),
    ],
)
def test_dates_cover_what_was_written(start: str, end: str, expected: tuple[str, str]) -> None:
    assert interval(start, end) == tuple(parse_instant(each, UTC) for each in expected)


def test_a_bare_date_is_read_in_the_zone_and_an_order_settles_an_ambiguous_one() -> None:
    tokyo = Calendar(0, ZoneInfo("Asia/Tokyo"))
    fact = fact_of({"text": "x", "valid_from": "2026-05-04"}, "", tokyo)
    assert fact.valid_from == parse_instant("2026-05-03T15:00Z")
    assert interval("03/04/2026", "present", "dmy") == (parse_instant("2026-04-03", UTC), None)
    assert interval("03/04/2026", "n/a", "mdy") == (parse_instant("2026-03-04", UTC), None)


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        ("03/04/2026", "", "'03/04/2026' is ambiguous.*--date-order"),
        ("25.12.26", "", "two digits"),
        ("46085", "", "day number"),
        ("2026-13-01", "", "not a date"),
        ("2026-02-30", "", "not a date"),
        ("soon", "", "not a date"),
        ("-431-##-##", "", "outside the years"),
        ("2026-03-01 10:00 IST", "", "IST"),
        ("2026-03-01", "2025", r"end \(2025\).*start \(2026-03-01\)"),
        ("", "2020", "has no start"),
    ],
)
def test_a_date_that_cannot_be_trusted_is_refused_by_name(start: str, end: str, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        interval(start, end)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3", "no header row"),
        ("subject,predicate,object,start,since\n", "'start' and 'since' mean the same"),
        ("subject,predicate,object\nDana,,billing", "no predicate"),
        ("text,kind\nx,opinion", "'opinion' is not one of fact, decision"),
        ("text,negated\nx,maybe", "true or false"),
        ("text,weight\nx,9", "from 0.1 to 5"),
    ],
)
def test_other_faults_name_their_cause(text: str, message: str) -> None:
    with pytest.raises(BadInput, match=message):
        facts(text)
