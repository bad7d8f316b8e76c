"""SIGKILL at random moments. KILLS=200 makes it the whole campaign."""

import hashlib
import os
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from edge.store import database
from tests.kit import Edge, copy, make_card, wait_for

KILLS = int(os.environ.get("KILLS", 8))


def assert_sound(edge):
    """Whatever is on record as archived is there, byte for byte."""
    assert edge.column("PRAGMA integrity_check") == ["ok"]
    assert edge.sql("PRAGMA foreign_key_check") == []
    for sha256, path in (
        edge.sql("SELECT sha256, path FROM originals") if edge.count("originals") else ()
    ):
        assert (
            hashlib.sha256((edge.data / "archive" / os.fsdecode(path)).read_bytes()).hexdigest()
            == sha256
        )
    assert (
        edge.count("files JOIN imports ON id = import_id WHERE copied_at AND sha256 IS NULL") == 0
    )


def test_results_equal_an_undisturbed_runs(demo, tmp_path):
    field = Edge(tmp_path / "field")
    field(
        "run",
        make_card(tmp_path / "Luoto", 150, seed=1, minutes=1),
        demo / "Demo-bay/DCIM/100MEDIA/IMG_0016.JPG",
    )
    cards = [
        make_card(tmp_path / "Kivi", 100, minutes=1),
        *sorted(demo.glob("Demo-bay/DCIM/*/IMG_00[01][0-4].JPG")),
    ]
    steps = [("enroll", demo / "known-seals"), ("run", *cards), ("merge", field.data)]

    def started(edge, step):
        """Once Python has loaded, and the command has come to its data folder."""
        (edge.data / "write.lock").unlink(missing_ok=True)
        process = edge.start(*step, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for((edge.data / "write.lock").exists)
        return process

    calm, seconds = Edge(tmp_path / "calm"), []
    for step in steps:
        process, start = started(calm, step), time.monotonic()
        assert process.wait() == 0
        seconds.append(time.monotonic() - start)

    chance, kills = random.Random(0), 0
    while kills < KILLS:
        edge = Edge(tmp_path / f"after-{kills}")
        for step, usual in zip(steps, seconds, strict=True):
            for _ in range(4):
                process = started(edge, step)
                time.sleep(0.9 * usual * chance.random() ** 2)
                process.kill()
                kills += process.wait() != 0
                assert_sound(edge)
            edge(*step)
        assert (edge.results(), edge.archived()) == (calm.results(), calm.archived())
        assert [(one["files"], one["state"]) for one in edge.cards()] == [
            (one["files"], one["state"]) for one in calm.cards()
        ]


def test_a_stations_imports_give_the_same_sightings_in_any_order(demo, edge, workspace, tmp_path):
    frames = sorted(demo.glob("Demo-bay/DCIM/*/IMG_000[234].JPG"))
    for frame in reversed(frames):
        (tmp_path / frame.stem).mkdir()
        shutil.copy(frame, tmp_path / frame.stem)
        copy(workspace, tmp_path / frame.stem)
    edge("reanalyse")
    (whole := Edge(tmp_path / "whole"))("run", *frames, "--station", "Kivi")
    assert edge.results() == whole.results()


MIGRATING = """
import pathlib, sys
from edge.store import database
database.MIGRATIONS.append(pathlib.Path(sys.argv[2]))
print(flush=True)
database.Store(pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize("delay", np.geomspace(0.02, 0.4, max(2, KILLS // 10)).round(3))
def test_a_migration_happens_whole_or_not_at_all(survey, tmp_path, delay):
    (tmp_path / "next.sql").write_text(
        """DELETE FROM matches; CREATE TABLE slow AS WITH RECURSIVE n(i) AS
        (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e8) SELECT i FROM n;"""
    )
    before = survey.results()
    with subprocess.Popen(
        [sys.executable, "-c", MIGRATING, survey.data, tmp_path / "next.sql"],
        stdout=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        time.sleep(delay)
        process.kill()
    assert_sound(survey)
    assert (survey.results(), survey.column("PRAGMA user_version")) == (
        before,
        [len(database.MIGRATIONS)],
    )
