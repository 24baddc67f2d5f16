import gzip
import json

from bench.suites import yago
from support.data import shared_data

TABLE = """Facts about billing

Subject;Relation;Object;From;Notes
billing;uses;Postgres;2024-03;checked
billing;uses;Redis;03/04/2026;
José;owns;billing;2025-01-20;
"""


def test_a_bad_row_is_reported_and_the_rest_go_in_once(tmp_path, cli, client, project):
    path = tmp_path / "facts.csv.gz"
    path.write_bytes(gzip.compress(TABLE.replace("\n", "\r\n").encode("utf-16")))
    first = cli("import", str(path), "--project", project)
    assert "facts.csv.gz:5: The date '03/04/2026' is ambiguous" in first.stderr
    assert "columns were not imported: Notes" in first.stderr
    assert {fact["subject"]["name"] for fact in client.facts(project)} == {"billing", "José"}
    second = json.loads(cli("import", str(path), "--project", project, "--date-order", "dmy", "--json").stdout)
    assert (second["taken"], second["known"]) == ({"facts": 1}, {"facts": 2})


def test_a_sample_of_yago_answers_as_a_plain_scan_in_any_order(tmp_path, client, project):
    outcome = yago.compare(client, project, shared_data("yago11k", "facts.tsv.gz"), tmp_path, subjects=15)
    assert outcome.questions > 100
    assert outcome.wrong == []
