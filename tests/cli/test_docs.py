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
    for part in (command, *getattr(command, "commands", {}).values()):
        assert f"edge {name}" in part.help.partition("Example:")[2]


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


def anchors(path):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"(?s)```.*?```", "", path.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links_in(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
        yield ((path.parent / name).resolve() if name else path), anchor


def test_links_lead_to_a_file_and_a_heading():
    links = [(path, *link) for path in (*PAGES, ROOT / "CHANGELOG.md") for link in links_in(path)]
    assert sum(bool(anchor) for *_, anchor in links) > 20
    broken = [
        f"{path.name}: {target.name}#{anchor}"
        for path, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links_in(ROOT / "README.md")}
    assert [path.name for path in ROOT.glob("docs/*.md") if path.resolve() not in listed] == []
