"""What the tests share: driving the command, and making cards."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from edge.cli.main import edge as command
from edge.intake.cards import Card
from edge.intake.importer import CardImport
from edge.media.pixels import read_picture
from edge.render.card import save_photo
from edge.render.noise import fractal_noise

ROOT = Path(__file__).parents[1]
DETECTRON = Path(os.environ.get("DETECTRON2_PYTHON", ROOT / ".venv-detectron2/bin/python"))
START = datetime(2026, 5, 20, 8)
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def real(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip("the real photos are not beside this checkout")
    return path


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


class Edge:
    """The command, on one data folder."""

    def __init__(self, data):
        self.data = data

    def __call__(self, *arguments, exit_code=0):
        result = CliRunner().invoke(
            command, ["--data", str(self.data), *map(str, arguments)], catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result

    def fails(self, *arguments):
        return self(*arguments, exit_code=1).stderr

    def json(self, *arguments, exit_code=0):
        return [
            json.loads(line)
            for line in self(*arguments, "--json", exit_code=exit_code).stdout.splitlines()
        ]

    def cards(self):
        return self.json("status", "--all")[0]["imports"]

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.data / "edge.db")) as connection, connection:
            return connection.execute(query, values).fetchall()

    def column(self, query, *values):
        return [row[0] for row in self.sql(query, *values)]

    def count(self, what):
        try:
            return self.column(f"SELECT count(*) FROM {what}")[0]
        except sqlite3.OperationalError:  # the service has not made it yet
            return 0

    def configure(self, **settings):
        self.data.mkdir(exist_ok=True)
        with (self.data / "config.yaml").open("a") as file:
            file.writelines(f"{key}: {value}\n" for key, value in settings.items())

    def archived(self):
        archive = self.data / "archive"
        return sorted(
            str(one.relative_to(archive)) for one in archive.rglob("[!.]*") if one.is_file()
        )

    def results(self):
        """All that a user relies on, without ids that depend on the order of work."""
        return {
            "photos": self.sql(
                "SELECT sha256, station, taken_at, status, seal_count FROM photos ORDER BY 1"
            ),
            "seals": self.sql(
                """SELECT sha256, x, y, sightings.uid, seals.review, confirmed_individual,
                seals.verdict
                FROM seals JOIN detections ON detections.id = detection_id JOIN photos
                ON photos.id = seals.photo_id
                JOIN sightings ON sightings.id = sighting_id ORDER BY 1, 2"""
            ),
            "best": self.sql(
                """SELECT sha256, best_candidate FROM seals JOIN photos ON photos.id = photo_id
                WHERE verdict = 'likely known' ORDER BY 1, 2"""
            ),
            "catalogue": self.sql(
                "SELECT name, sha256 FROM catalogue_photos JOIN individuals ON individuals.id ="
                " individual_id ORDER BY 1, 2"
            ),
        }

    def start(self, *arguments, under=(), **options):
        """`under` is a command that runs ours."""
        own = [sys.executable, "-m", "edge", "--data", self.data]
        return subprocess.Popen([*under, *own, *map(str, arguments)], **options)

    @contextmanager
    def serving(self, *arguments, **options):
        log = self.data.with_name(f"{self.data.name}.log")
        with log.open("w") as output:
            process = self.start(*arguments, "--port", 0, stderr=output, **options)
        try:
            found = wait_for(
                lambda: process.poll() is not None or re.search(r"http://\S+/", log.read_text())
            )
            assert found is not True, log.read_text()
            yield Served(process, found[0].rstrip("/"))
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(15)
        assert "Traceback" not in log.read_text(), log.read_text()


class Served:
    def __init__(self, process, address):
        self.process, self.address = process, address

    def fetch(self, path, body=None, **headers):
        """The status and the text."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            response = LOOPBACK.open(urllib.request.Request(self.address + path, body, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode(errors="replace")

    def api(self, path, content=None, reviewer="Aino"):
        body = None if content is None else json.dumps(content).encode()
        status, text = self.fetch(f"/api{path}", body, X_Reviewer=reviewer)
        return status, json.loads(text)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return found


def ground(seed, shape=(48, 320)):
    """A usable picture of nothing. It is a narrow strip, which the segmenter gets through
    quickly."""
    texture = 120 + 35 * fractal_noise(np.random.default_rng(seed), shape, 4)
    return np.dstack([texture * 0.8, texture, texture * 0.7]).clip(0, 255).astype(np.uint8)


def make_card(folder, count=3, seed=0, start=START, minutes=10):
    for number in range(count):
        path = folder / f"DCIM/100MEDIA/IMG_{number + 1:04}.JPG"
        save_photo(
            path, ground([seed, number]), start and start + timedelta(minutes=minutes * number)
        )
    return folder


def shore_card(folder):
    """A real time-lapse, with one dark animal in all its 60 frames. It came without times."""
    for step, path in enumerate(sorted(real("cards/shore-time-lapse").iterdir())):
        taken_at = START + timedelta(minutes=7 * step)
        save_photo(folder / path.name, read_picture(path).pixels, taken_at, 95)
    return folder


def copy(workspace, folder, batches=None):
    """Import without analysing, perhaps only so many batches."""
    card = Card(folder, "Kivi")
    job = CardImport(workspace, card)
    job.note(card.take_inventory())
    for number, _ in enumerate(job.copy(), 1):
        if number == batches:
            break


def contents(folder):
    return {
        one.relative_to(folder): (one.read_bytes(), one.stat().st_mtime_ns)
        for one in folder.rglob("*")
        if one.is_file()
    }


def children_of(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    pids = [int(pid) for task in tasks for pid in (task / "children").read_text().split()]
    return [pid for pid in pids if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def is_root():
    return os.geteuid() == 0
