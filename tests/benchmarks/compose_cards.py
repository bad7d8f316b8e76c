"""Compose the two cards that speed and counting are measured on, from the real photos.

    python -m tests.benchmarks.compose_cards PHOTOS FOLDER [--tuning]

The season card is real sequences, enlarged to 5 megapixels, each at four stations with other
visits pasted in. FOLDER/season.json has its true counts. With --tuning, the cameras and the seals
are those that the recipe holds out of training, and not the `val` photos.
"""

import json
import sys
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from edge_export.segmenter.recipe import Recipe, Sheet, Source, collect
from edge_export.segmenter.shelving import sheet_seals
from edge_export.segmenter.sprites import cut_sprite, posed

from edge.media.capture import read_capture
from edge.media.pixels import read_picture
from edge.parsing.labels.formats import read_labels
from edge.render.card import save_photo
from edge.render.scene import paste
from edge.render.seal import Sprite
from edge.render.season import with_sensor_noise
from edge.segment.usability import why_unusable

WIDTH = 1600  # px at which seals are pasted
SHORE = "cards/shore-time-lapse"  # one real animal lies in all its frames, which have no times


def lying_seals(photos):
    """The whole, long ones, of harbour and ringed seals."""
    for photo in photos:
        for seal in photo.instances:
            x, y, width, height = cv2.boundingRect(seal.mask.view(np.uint8))
            whole = min(x, y) > 2 and x + width < seal.mask.shape[1] - 2
            alone = len(photo.instances) == 1 or seal.individual
            if whole and alone and not seal.ignored and width > max(150, 1.8 * height):
                yield cut_sprite(read_picture(photo.path).pixels, seal.mask, longest=WIDTH)


def timed_frames(camera):
    for step, path in enumerate(sorted(camera.glob("*.jpg"))):
        taken_at = read_capture(path).taken_at
        undated = datetime(2026, 5, 20, 8) + timedelta(minutes=7 * step)
        yield path, datetime.fromisoformat(taken_at) if taken_at else undated


def plan_visits(frames, seals, rng):
    """For each frame, None or the seal, its length and its foot. They fill a fifth of the frames.

    Two in five visits last one frame, and a third of the seals are 5% of the frame's width.
    """
    plan = [None] * frames
    while sum(visit is not None for visit in plan) < frames / 5:
        stay = 1 if rng.random() < 0.4 else int(rng.integers(2, 10))
        first = int(rng.integers(frames))
        if any(plan[max(0, first - 1) : first + stay + 1]):
            continue
        share = 0.05 if rng.random() < 1 / 3 else np.exp(rng.uniform(np.log(0.05), np.log(0.4)))
        seal, foot = seals[rng.integers(len(seals))], rng.uniform((0.22, 0.6), (0.78, 0.92))
        for frame in range(first, min(frames, first + stay)):
            if frame == first or rng.random() < 0.3:  # it shifts
                sprite = posed(seal, share * WIDTH, rng, tilt=4)
                foot = foot + rng.normal(0, (0.04 * share, 0.02 * share))
            plan[frame] = sprite, share, foot
    return plan


def lit_like(sprite, picture):
    """As dim as the frame, and as grey."""
    small = picture[::16, ::16]
    colour = sprite.colour * np.float32(min(1, small.mean() / 0.45))
    if np.ptp(small, axis=2).mean() < 0.01:
        colour = np.dstack([colour.mean(2)] * 3)
    return Sprite(colour, sprite.alpha)


def shoot_station(camera, folder, seals, rng, infrared):
    """Yields each photo and the truth about it. The camera is knocked every 15 frames or so."""
    frames = list(timed_frames(camera))
    knock = np.eye(2, 3)
    for step, ((path, taken_at), visit) in enumerate(
        zip(frames, plan_visits(len(frames), seals, rng), strict=True)
    ):
        pixels = read_picture(path).pixels
        visit = None if why_unusable(pixels) else visit
        size = np.array([WIDTH, round(WIDTH * pixels.shape[0] / pixels.shape[1])])
        picture = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_CUBIC) / np.float32(255)
        if visit:
            paste(picture, lit_like(visit[0], picture), tuple((visit[2] * size).astype(int)))
        if rng.random() < 1 / 15:
            knock = cv2.getRotationMatrix2D((size / 2).tolist(), rng.normal(0, 1.5), 1)
            knock[:, 2] += rng.normal(0, 0.015, 2) * size
        picture = cv2.warpAffine(picture, knock, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        if infrared and step // 10 % 2:
            picture = cv2.merge([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)] * 3)
        large = (size * (5e6 / size.prod()) ** 0.5).round().astype(int).tolist()
        photo = folder / f"DCIM/100MEDIA/IMAG{step + 1:04}.JPG"
        save_photo(photo, with_sensor_noise(255 * picture, large, rng), taken_at)
        count = bool(visit) + camera.match(SHORE)
        yield photo, {"count": count, "pasted": round(float(visit[1]), 3) if visit else 0}


def cameras_and_seals(photos, tuning):
    if tuning:
        cameras = [photos / "fixed-cameras/train" / name for name in ("brook-2", "beach-3", "weir")]
        sources = [
            Source(path=name) for name in ("seals/field/train.json", "seals/web/proposed.json")
        ]
        sheet = Sheet(path=photos / "seals/saimaa-cutouts/sheet3.png", columns=6, rows=2)
        seals = list(lying_seals(collect(Recipe(sources=sources), photos).held_out))
        seals += sheet_seals(read_picture(sheet.path).pixels, sheet)
    else:
        cameras = [*sorted(photos.glob("fixed-cameras/val/*")), photos / SHORE]
        seals = list(lying_seals(read_labels(photos / "seals/field/val.json")))
    return cameras, seals


def season(photos, folder, tuning):
    cameras, seals = cameras_and_seals(photos, tuning)
    rng, truth = np.random.default_rng(1 if tuning else 2027), {}
    for camera in cameras:
        for station in range(1, 5):
            place = folder / f"{camera.name}-{station}"
            for path, about in shoot_station(camera, place, seals, rng, infrared=station == 4):
                truth[str(path.relative_to(folder))] = about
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
