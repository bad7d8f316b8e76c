"""Many cards through `edge watch`, with the pages and Prometheus in use. Then each command
that reads the whole archive or changes a card is timed.

    python -m tests.benchmarks.soak FOLDER [PHOTOS]

The photos are the demo's, at 640 x 480, each with its own time, station and checksum.
"""

import io
import itertools
import sys
import time
from datetime import timedelta
from pathlib import Path
from subprocess import DEVNULL

import psutil
from PIL import Image

from edge.config import Config
from tests.benchmarks.million import timed
from tests.deploy.test_monitoring import scraping
from tests.kit import START, Edge, wait_for

CARD = 1000
PAGES = ("/?look", "/api/sightings/next", "/photos", "/season", "/pictures/photo/1")
# Of the demo's frames: a long empty stretch, and then a seal that rests. The second is a stranger.
DAY = [*[0] * 200, *[1] * 25, *[4] * 250, *[11] * 25]


def templates(folder):
    for path in sorted(folder.glob("Demo-bay/DCIM/*/*.JPG")):
        content = io.BytesIO()
        image = Image.open(path)
        image.resize((640, 480)).save(content, "JPEG", exif=image.info["exif"])
        yield content.getvalue(), image.getexif().get_ifd(0x8769)[0x9003].encode()


def write_card(folder, frames, number):
    (folder / "DCIM").mkdir(parents=True)
    for place, frame in zip(range(CARD), itertools.cycle(DAY), strict=False):
        content, stamp = frames[frame]
        # The same picture at the same second would be another copy of one photo.
        taken = START + timedelta(days=4 * (number // 10), minutes=5 * place, seconds=number % 10)
        (folder / f"DCIM/{place:04}.JPG").write_bytes(
            content.replace(stamp, f"{taken:%Y:%m:%d %H:%M:%S}".encode())
        )


def megabytes(process):
    return sum(one.memory_full_info().pss for one in [process, *process.children()]) / 1e6


def main(folder, photos=50_000):
    folder = Path(folder)
    Edge(folder / "demo")("demo", "--output", folder)
    edge, inbox, frames = Edge(folder / "data"), folder / "inbox", list(templates(folder))
    edge("enroll", folder / "known-seals")
    inbox.mkdir()
    with edge.serving("watch", inbox) as service, scraping(service, folder) as results:
        process, pages = psutil.Process(service.process.pid), itertools.cycle(PAGES)

        def is_done(count):
            time.sleep(0.5)
            assert service.fetch(next(pages))[0] in (200, 404)
            return edge.count("photos WHERE status = 'done'") == count and not edge.count(
                "poses WHERE sighting_id IS NULL"
            )

        for number in range(int(photos) // CARD):
            write_card(folder / "next", frames, number)
            (folder / "next").rename(inbox / f"Station-{number % 10}@{number}")
            started = time.perf_counter()
            wait_for(lambda: is_done((number + 1) * CARD), 600)
            print(
                f"{number + 1:4} cards: {CARD / (time.perf_counter() - started):.0f} photos/s,"
                f" {megabytes(process):.0f} MB",
                flush=True,
            )
        time.sleep(Config().quiet_seconds + 1)  # a watched folder is not safe any sooner
        cards = edge.cards()
        print(
            sum(one["files"]["stored"] for one in cards),
            "stored; all safe:",
            all(one["safe_to_wipe"] for one in cards),
        )
        print("share of scrapes answered:", results("avg_over_time(up[1d])")[0]["value"][1])
    lab, backup = Edge(folder / "lab"), folder / "backup"
    for where, *command in (
        (edge, "status"),
        (edge, "run", inbox),
        (edge, "assign", 1, "Moved"),
        (edge, "verify"),
        (edge, "backup", backup),
        (edge, "backup", backup),
        (Edge(folder / "restored"), "restore", backup),
        (lab, "merge", backup),
        (lab, "merge", backup),
        (edge, "report", "--format", "xlsx", "--output", folder),
        (edge, "report", "--format", "megadetector", "--output", folder),
    ):
        assert timed(command[:3], lambda: where.start(*command, stdout=DEVNULL).wait(), 1) == 0


if __name__ == "__main__":
    main(*sys.argv[1:])
