"""A small rendered season: a catalogue of known seals, and a card on which some come back."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from edge.arrays import Pixels
from edge.render.scene import render_scene
from edge.render.seal import Pose, render_seal

NAMES = ("Aalto", "Kaisla", "Kivi", "Lumi", "Pisara", "Usva", "stranger")
STATION = "Demo-bay"
_SIZE = (1280, 960)
_START = datetime(2026, 5, 18, 6, 0, 20)
# Minutes after the start, the light, and who lies there. A seal keeps its pose while it stays.
_DAY = (
    (0, 0.7, ()),
    (10, 0.75, ("Kaisla",)),
    (20, 0.8, ("Kaisla",)),
    (30, 0.85, ("Kaisla",)),
    (40, 0.9, ()),
    (240, 1.0, ("Lumi",)),
    (250, 1.0, ("Lumi",)),
    (260, 1.05, ()),
    (420, 1.1, ("Aalto", "Pisara")),
    (430, 1.05, ("Aalto", "Pisara")),
    (440, 1.0, ()),
    (600, 0.9, ("stranger",)),
    (610, 0.85, ()),
    (840, 0.55, ("Usva",)),
    (850, 0.5, ()),
    (1560, 0.9, ("stranger",)),
)


@dataclass(frozen=True)
class Shot:
    path: Path
    site: int
    seals: tuple[str, ...]
    visit: int  # the same for frames in which the seals lie still
    taken_at: datetime
    daylight: float = 1.0


def catalogue_shots(folder: Path) -> list[Shot]:
    shots = []
    for (place, name), year in product(enumerate(NAMES[:-1]), (2024, 2025)):
        path = folder / name / "right" / f"{name}-{year}.jpg"
        shots.append(Shot(path, 10 * place + year, (name,), year, _START.replace(year=year)))
    return shots


def card_shots(folder: Path) -> list[Shot]:
    shots: list[Shot] = []
    for counter, (minutes, daylight, seals) in enumerate(_DAY, 1):
        visit = shots[-1].visit if shots and shots[-1].seals == seals else counter
        path = folder / "DCIM" / "100MEDIA" / f"IMG_{counter:04}.JPG"
        shots.append(Shot(path, 3, seals, visit, _START + timedelta(minutes=minutes), daylight))
    return shots


def shoot(shot: Shot) -> None:
    seals = []
    for name in shot.seals:
        rng = np.random.default_rng([NAMES.index(name), shot.visit])
        length = int(_SIZE[0] * (rng.uniform(0.5, 0.62) if len(shot.seals) == 1 else 0.43))
        seals.append(render_seal(NAMES.index(name), Pose.random(rng), length, rng))
    time = shot.taken_at
    rng = np.random.default_rng([shot.site, time.day, time.hour, time.minute])
    save_photo(shot.path, render_scene(shot.site, _SIZE, seals, rng, shot.daylight).pixels, time)


def save_photo(path: Path, pixels: Pixels, taken_at: datetime | None, quality: int = 90) -> None:
    """As a camera would."""
    exif = Image.Exif()
    if taken_at:
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = taken_at.strftime("%Y:%m:%d %H:%M:%S")
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, "JPEG", quality=quality, subsampling="4:2:2", exif=exif)
