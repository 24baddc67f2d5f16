import pytest
from maintain.claude_plugin import plugin_files
from maintain.generate_docs import DOCS, PAGES, setting_descriptions

from everwhen.graph import settings


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name](), "Run `make docs`."


def test_the_claude_code_plugin_is_up_to_date():
    files = plugin_files()
    assert {path: (DOCS.parent / path).read_text(encoding="utf-8") for path in files} == files, "Run `make docs`."


@pytest.mark.parametrize("section", settings.all_sections().values())
def test_every_setting_is_described(section):
    assert [key for key, text in setting_descriptions(section).items() if not text] == []
