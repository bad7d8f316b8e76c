"""A day at one trail camera: changing light, moving water, and seals that come, shift and go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.render.card import save_photo
from edge.render.noise import ramp, remapped, smooth_noise
from edge.render.scene import paste
from edge.render.seal import Sprite

SIZE = (2560, 1920)
_WORKING = (1280, 960)
_START = datetime(2026, 5, 20, 5, 0, 7)
_DAY = 100  # bursts, ten minutes apart


@dataclass(frozen=True)
class Visit:
    seal: Sprite
    first: int  # burst
    bursts: int
    length: float  # as a share of the frame's width
    restless: float = 0.3  # its chance of shifting between bursts


def plan_visits(seals: Sequence[Sprite], bursts: int, rng: np.random.Generator) -> list[Visit]:
    """Three, which together fill a fifth of the time."""
    stays = 1 + rng.multinomial(max(0, bursts // 5 - 3), [1 / 3] * 3)
    return [
        Visit(
            seals[int(rng.integers(len(seals)))],
            third * bursts // 3 + int(rng.integers(max(1, bursts // 3 - stay))),
            stay,
            rng.uniform(0.1, 0.42),
        )
        for third, stay in enumerate(stays)
    ]


def shoot_day(
    folder: Path, shore: Pixels, visits: Sequence[Visit], bursts: int, seed: int
) -> Iterator[tuple[Path, int]]:
    """Yields each photo, with the number of seals in it."""
    rng = np.random.default_rng(seed)
    shape = _WORKING[::-1]
    backdrop = cv2.resize(shore, _WORKING, interpolation=cv2.INTER_CUBIC).astype(np.float32) / 255
    down = np.linspace(0, 1, shape[0], dtype=np.float32)[:, None]
    rows = down + 0.02 * smooth_noise(rng, shape, 200)
    water = ramp(rows, 0.33, 0.36) * ramp(rows, 0.66, 0.63)
    poses = [_poses(visit, rng) for visit in visits]
    for burst in range(bursts):
        present = [
            next(shifting)
            for visit, shifting in zip(visits, poses, strict=True)
            if 0 <= burst - visit.first < visit.bursts
        ]
        sun = np.sin(np.pi * (0.05 + 0.9 * (burst % _DAY) / _DAY)) ** 0.6
        brightness = np.float32(sun * np.exp(rng.normal(0, 0.06)))
        tint = np.array([1 + 0.2 * (1 - sun), 1, 1 - 0.2 * (1 - sun)], np.float32) * brightness
        light = np.exp(0.07 * smooth_noise(rng, shape, 300, 2))[..., None] * tint
        for shot in range(2):
            picture = _rippled(backdrop, water, rng)
            for seal, foot in present:
                paste(picture, seal, foot)
            path = folder / f"DCIM/100MEDIA/IMAG{2 * burst + shot + 1:04}.JPG"
            taken_at = _START + timedelta(minutes=10 * burst, seconds=2 * shot)
            save_photo(path, with_sensor_noise(picture * light * 255, SIZE, rng), taken_at)
            yield path, len(present)


def with_sensor_noise(picture: Floats, size: tuple[int, int], rng: np.random.Generator) -> Pixels:
    pixels = cv2.resize(picture.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    noise = cv2.merge([rng.integers(0, 13, size[::-1], np.uint8)] * 3)
    return cv2.addWeighted(pixels, 1, noise, 1, -6)


def _poses(visit: Visit, rng: np.random.Generator) -> Iterator[tuple[Sprite, tuple[int, int]]]:
    foot = rng.uniform((0.3, 0.72), (0.7, 0.92)) * _WORKING
    length = visit.length * _WORKING[0]
    colour, alpha = visit.seal.colour, visit.seal.alpha
    while True:
        height = length * alpha.shape[0] / alpha.shape[1] * rng.uniform(0.9, 1.1)
        size = round(length * rng.uniform(0.95, 1.05)), max(2, round(height))
        resized = partial(cv2.resize, dsize=size, interpolation=cv2.INTER_AREA)
        sprite = Sprite(resized(colour), resized(alpha))
        foot += rng.normal(0, (0.04 * length, 0.015 * length))
        yield sprite, (int(foot[0]), int(foot[1]))
        while rng.random() >= visit.restless:
            yield sprite, (int(foot[0]), int(foot[1]))


def _rippled(backdrop: Floats, water: Floats, rng: np.random.Generator) -> Floats:
    shape = water.shape[:2]
    rows, columns = np.indices(shape, dtype=np.float32)
    waves = water * smooth_noise(rng, shape, 5, 8)
    moved = remapped(backdrop, columns + 3 * waves, rows + 1.5 * waves, cv2.BORDER_REFLECT)
    return np.asarray(moved * (1 + 0.06 * water * smooth_noise(rng, shape, 4, 7))[..., None])
