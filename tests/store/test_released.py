"""A data folder that a release wrote opens whole. Those in released/ are never written again."""

import shutil

import pytest

from tests.reports.test_reports import table
from tests.review.helpers import reviewing
from tests.store.write_release import RELEASES

PAST = "report/past_encounters.csv"
DECIDED = """SELECT substr(source_path, -12), review, confirmed_individual FROM seals
WHERE review != 'pending' ORDER BY 1"""


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request, edge):
    folder = request.param
    shutil.copytree(folder / "data", edge.data)
    return folder


def test_it_gives_the_report_that_its_own_version_gave(release, edge, tmp_path):
    edge("report", "--format", "csv", "--output", tmp_path / "report")
    saved = sorted(release.glob("report/*.csv"))
    assert len(saved) >= 7
    for path in saved:
        then, now = table(path), table(tmp_path / "report" / path.name)
        if (release.name, path.name) == ("schema-1", "individuals.csv"):
            # Schema 1 left `last_seen` empty for a seal that only past encounters tell of.
            past = {row["individual"]: row["taken_at"] for row in table(release / PAST)}
            then = [
                row | {"last_seen": row["last_seen"] or past[row["individual"]]} for row in then
            ]
        assert then == [
            {name: row[name] for name in old} for old, row in zip(then, now, strict=True)
        ]
    assert f"{len(edge.archived())} sound" in edge("verify").stdout
    assert (edge.column("PRAGMA integrity_check"), edge.sql("PRAGMA foreign_key_check")) == (
        ["ok"],
        [],
    )


@pytest.mark.usefixtures("release")
def test_its_decisions_outlast_todays_models_and_can_be_undone(edge):
    edge("status")
    decided = edge.sql(DECIDED)
    assert {name for *_, name in decided} == {"Kaisla", "Vieras"}
    edge("reanalyse", "--all")
    assert edge.sql(DECIDED) == decided
    with reviewing(edge) as reviewer:
        reviewer.undo(edge.column("SELECT id FROM decisions WHERE kind = 'rename'")[0])
    edge("reanalyse")
    assert edge.column("SELECT best_candidate FROM seals WHERE source_path LIKE '%0006.JPG'") == [
        "Lumi"
    ]
