"""Write a small data folder from rendered photos, for every later version to open.

    python -m tests.store.write_release /media/example

Run it once for each released schema. The folder named is where the card is made.
"""

import shutil
import sys
from pathlib import Path

from PIL import Image

from edge.review import individuals, photos, sightings
from edge.store.database import MIGRATIONS
from tests.kit import Edge
from tests.review.helpers import individual, reviewing, seen

RELEASES = Path(__file__).with_name("released")
STATIONS = """station,start,end,latitude,longitude,utc_offset,trigger
Demo-bay,2026-05-17,2026-05-21,61.5,28.3,+3,time-lapse
"""


def review(reviewer):
    sightings.confirm(reviewer, seen(reviewer, 2), individual(reviewer, "Kaisla"))
    sightings.set_view(reviewer, seen(reviewer, 2), "right")
    sightings.confirm_new(reviewer, seen(reviewer, 12), "Vieras")
    reviewer.undo(sightings.set_aside(reviewer, seen(reviewer, 6), "cannot tell"))
    sightings.set_aside(reviewer, seen(reviewer, 14), "not a seal")
    photos.correct_count(reviewer, 9, 3, seen=2)
    photos.find_right(reviewer, 1, seen=0)
    photos.find_unclear(reviewer, 5, seen=0)
    photos.mark_person(reviewer, 16, shown=True)
    individuals.rename(reviewer, individual(reviewer, "Lumi"), "Räntä", "Lumi")


def main(folder):
    Edge(folder / "demo")("demo", "--output", folder)
    shutil.rmtree(folder / "known-seals/Kivi")
    for path in [*folder.glob("Demo-bay/**/*.JPG"), *folder.glob("known-seals/**/*.jpg")]:
        image = Image.open(path)
        image.resize((800, 600)).save(path, "JPEG", exif=image.getexif(), quality=45)
    (folder / "stations.csv").write_text(STATIONS)
    edge = Edge(folder / "release")
    edge("stations", folder / "stations.csv")
    edge("enroll", folder / "known-seals")
    edge("run", folder / "Demo-bay")
    edge("shift-clock", 1, "+1h")
    with reviewing(edge, "reviewer") as reviewer:
        review(reviewer)
    edge("reanalyse")
    edge.sql("VACUUM")
    kept = RELEASES / f"schema-{len(MIGRATIONS)}"
    shutil.copytree(edge.data, kept / "data", ignore=shutil.ignore_patterns("*.lock", "edge.db-*"))
    edge("report", "--format", "csv", "--output", kept / "report")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
