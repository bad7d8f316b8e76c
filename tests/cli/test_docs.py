import re

import click
import pytest

from edge.cli.main import COMMANDS, edge
from edge.config import Config
from edge.reports.formats import FORMATS
from tests.kit import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/README.md")]


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_and_has_an_example(name):
    command = edge.get_command(click.Context(edge), name)
    assert f"`edge {name}" in page("commands.md")
    for one in (command, *getattr(command, "commands", {}).values()):
        assert f"edge {name}" in one.help.partition("Example:")[2]


def test_each_setting_format_and_table_is_documented(workspace):
    tables = workspace.store.column(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    )
    for names, text in (
        (Config.model_fields, "configuration.md"),
        (FORMATS, "reports.md"),
        (tables, "database.md"),
    ):
        assert [name for name in names if f"`{name}`" not in page(text)] == []


def test_links_lead_somewhere():
    links = [
        path.parent / link
        for path in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", path.read_text())
    ]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []
