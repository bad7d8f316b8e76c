"""Many cards through `edge watch`, with the pages and /metrics in use; then its cost when idle.

    python -m tests.benchmarks.soak FOLDER [PHOTOS]

The photos are the demo's, at 640 x 480, each with its own time, station and checksum.
"""

import io
import itertools
import sys
import time
from datetime import timedelta
from pathlib import Path

import psutil
from PIL import Image

from edge.render.card import save_photo
from tests.kit import START, Edge, ground, wait_for

CARD = 1000
PAGES = ("/?look", "/metrics", "/api/sightings/next", "/photos", "/season", "/pictures/photo/1")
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
        taken = START + timedelta(days=4 * (number // 10), minutes=5 * place)
        (folder / f"DCIM/{place:04}.JPG").write_bytes(
            content.replace(stamp, f"{taken:%Y:%m:%d %H:%M:%S}".encode()) + bytes([number])
        )


def usage(process):
    family = [process, *process.children()]
    return sum(one.memory_full_info().pss for one in family) / 1e6, sum(
        sum(one.cpu_times()[:2]) for one in family
    )


def main(folder, photos=50_000):
    folder = Path(folder)
    Edge(folder / "demo")("demo", "--output", folder)
    edge, inbox, frames = Edge(folder / "data"), folder / "inbox", list(templates(folder))
    edge("enroll", folder / "known-seals")
    inbox.mkdir()
    with edge.serving("watch", inbox) as service:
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
                f" {usage(process)[0]:.0f} MB",
                flush=True,
            )
        cards = edge.cards()
        print(
            sum(one["files"]["stored"] for one in cards),
            "stored; all safe:",
            all(one["safe_to_wipe"] for one in cards),
        )
        time.sleep(20)
        before = usage(process)[1]
        time.sleep(120)
        print(f"idle: {(usage(process)[1] - before) / 120:.1%} of a core")
        count = edge.count("photos")
        save_photo(inbox / "Station-0@0/DCIM/late.JPG", ground(0), START)
        started = time.perf_counter()
        wait_for(lambda: edge.count("photos") > count)
        print(
            f"a dropped photo is on record after {time.perf_counter() - started:.1f} s, of which 1"
            " s is settling"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
