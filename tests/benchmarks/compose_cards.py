"""Compose the two cards that speed is measured on, from the real photos.

    python tests/benchmarks/compose_cards.py PHOTOS FOLDER [--tuning]

With --tuning it takes another seed, and shores and seals from the training photos.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np

from edge.media.pixels import read_picture
from edge.parsing.labels.formats import read_labels
from edge.render.card import save_photo
from edge.render.seal import Sprite
from edge.render.season import Visit, plan_visits, shoot_day, with_sensor_noise

BURSTS = 100


def lying_seals(labels):
    for photo in read_labels(labels):
        for seal in (one for one in photo.instances if one.individual):
            x, y, width, height = cv2.boundingRect(seal.mask.view(np.uint8))
            window = np.s_[y : y + height, x : x + width]
            if width > max(400, 2 * height):
                colour = read_picture(photo.path).pixels[window].astype(np.float32) / 255
                yield Sprite(colour, cv2.blur(seal.mask[window].astype(np.float32), (3, 3)))


def season(photos, folder, tuning):
    rng = np.random.default_rng(1 if tuning else 2027)
    seals = list(lying_seals(photos / f"seals/field/{'train' if tuning else 'val'}.json"))
    shores = sorted(photos.glob("no-seals/shores/*.jpg" if tuning else "no-seals/val/shores_*.jpg"))
    shores = [
        pixels
        for pixels in (read_picture(one).pixels for one in shores)
        if pixels.mean() > 90 and pixels.shape[1] > pixels.shape[0]
    ]
    truth = {}
    for station, shore in enumerate(rng.permutation(len(shores))[:5]):
        visits = plan_visits(seals, BURSTS, rng)
        if station == 0:  # there from the first frame, and never moving
            visits[0] = Visit(visits[0].seal, 0, visits[0].bursts, 0.3, restless=0)
        if station == 1:  # small, and arriving at dusk
            visits[2] = Visit(visits[2].seal, BURSTS - 1 - visits[2].bursts, visits[2].bursts, 0.05)
        for path, count in shoot_day(
            folder / f"Station-{station + 1}",
            shores[shore],
            visits,
            BURSTS,
            int(rng.integers(10**6)),
        ):
            truth[str(path.relative_to(folder))] = count
    folder.with_suffix(".json").write_text(json.dumps(truth))


def survey(photos, folder):
    rng = np.random.default_rng(2027)
    seals = [
        *sorted(photos.glob("seals/field/val/*.jpg")),
        *sorted(photos.glob("seals/field/train/*.jpg")),
    ][:67]
    empty = [
        *sorted(photos.glob("no-seals/val/*.jpg")),
        *sorted(photos.glob("no-seals/shores/*.jpg")),
    ][:133]
    for number, place in enumerate(rng.permutation(200)):
        pixels = read_picture([*seals, *empty][place]).pixels
        scale = (rng.uniform(5e6, 16e6) / (pixels.shape[0] * pixels.shape[1])) ** 0.5
        size = round(pixels.shape[1] * scale), round(pixels.shape[0] * scale)
        save_photo(folder / f"DSC_{number:04}.JPG", with_sensor_noise(pixels, size, rng), None, 92)


if __name__ == "__main__":
    photos, folder = map(Path, sys.argv[1:3])
    season(photos, folder / "season", "--tuning" in sys.argv)
    if "--tuning" not in sys.argv:
        survey(photos, folder / "survey")
