"""A resting seal: a pelt wrapped round a bent, tapering body."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats
from edge.render.noise import fractal_noise, ramp, remapped, smooth_noise
from edge.render.pelt import PELT_SHAPE, pelt

TRAINING_INDIVIDUALS = range(10_000, 10_060)  # apart from those of the demo and the tests
# Radius as a share of the greatest, from the hind flippers (0) to the nose (1).
_ALONG = (0, 0.012, 0.06, 0.13, 0.22, 0.36, 0.52, 0.68, 0.79, 0.86, 0.92, 0.96, 0.992, 1)
_RADIUS = (0, 0.3, 0.24, 0.2, 0.5, 0.86, 1, 0.9, 0.6, 0.44, 0.41, 0.27, 0.18, 0)


@dataclass(frozen=True)
class Pose:
    """Sizes are shares of the body's length in the picture; angles are radians."""

    girth: float = 0.17
    head_lift: float = 0.05
    tail_lift: float = 0.02
    roll: float = 0.0
    turn: float = 0.0  # above 0, the head end is nearer to the camera
    faces_left: bool = False
    wetness: float = 0.3

    @staticmethod
    def random(rng: np.random.Generator, faces_left: bool = False) -> "Pose":
        return Pose(
            girth=rng.uniform(0.145, 0.2),
            head_lift=rng.uniform(0, 0.17),
            tail_lift=rng.uniform(0, 0.1),
            roll=rng.uniform(-0.35, 0.35),
            turn=rng.uniform(-0.2, 0.2),
            faces_left=faces_left,
            wetness=rng.uniform(0, 1),
        )


@dataclass(frozen=True)
class Sprite:
    colour: Floats  # height x width x 3, RGB from 0 to 1
    alpha: Floats  # height x width


def render_seal(individual: int, pose: Pose, length: int, rng: np.random.Generator) -> Sprite:
    """The seal alone, `length` px long, with its belly on the bottom row."""
    height = int(length * (2 * pose.girth + 0.06))
    across = np.linspace(0, 1, length, dtype=np.float32)
    along = across + pose.turn * across * (1 - across)
    radius = _smoothed(np.interp(along, _ALONG, _RADIUS), length / 110) * pose.girth * length
    radius *= np.sqrt(np.clip(np.minimum(along, 1 - along) / 0.012, 1e-4, 1))
    lift = pose.head_lift * ramp(along, 0.62, 0.95) + pose.tail_lift * ramp(along, 0.3, 0)
    centre = height - 1 - 0.62 * radius - length * (0.3 * pose.girth + lift)
    # -1 along the lower edge of the body and 1 along the upper.
    rise = ((centre - np.arange(height)[:, None]) / radius).astype(np.float32)
    alpha = np.clip((1 - np.abs(rise)) * radius, 0, 1).astype(np.float32)
    rise = np.clip(rise, -1, 1)

    fur = _wrapped_pelt(individual, pose, along, rise, radius / radius.max())
    fur *= 1 + 0.07 * smooth_noise(rng, alpha.shape, 1.3, 3)
    grey = _lit(fur, rise, np.gradient(radius), pose.wetness, rng)
    _add_limbs_and_face(grey, along, centre, radius)
    warmth = rng.uniform(0, 0.16) * (1.2 - pose.wetness)
    colour = np.clip(grey[..., None] * np.array([1 + warmth, 1, 1 - warmth], np.float32), 0, 1)
    step = -1 if pose.faces_left else 1
    return Sprite(colour[:, ::step].copy(), alpha[:, ::step].copy())


def _smoothed(profile: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(profile[None].astype(np.float32), (0, 0), sigma).ravel()


def _wrapped_pelt(
    individual: int, pose: Pose, along: Floats, rise: Floats, thickness: Floats
) -> Floats:
    # Where the body narrows it shows less pelt, which keeps the rings round.
    from_back = np.pi / 2 - np.arcsin(rise) * (0.25 + 0.75 * thickness) + pose.roll
    side = -1 if pose.faces_left else 1
    rows = (0.5 + side * from_back / (2 * np.pi)) * PELT_SHAPE[0]
    columns = (along + 0.25 * pose.turn * pose.girth * np.sqrt(1 - rise**2)) * (PELT_SHAPE[1] - 1)
    pattern = cv2.GaussianBlur(pelt(individual), (0, 0), 0.35 * PELT_SHAPE[1] / len(along))
    return remapped(pattern, columns, rows, cv2.BORDER_WRAP)


def _lit(
    fur: Floats, rise: Floats, slope: Floats, wetness: float, rng: np.random.Generator
) -> Floats:
    folds = fractal_noise(rng, fur.shape, fur.shape[1] / 9, 0.6)
    normal = np.stack(np.broadcast_arrays(-slope, rise + 0.07 * folds, np.sqrt(1 - rise**2)), -1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True) + 1e-6
    sun = np.array([rng.uniform(-0.6, 0.6), rng.uniform(0.5, 1), 0.65], np.float32)
    facing = np.clip(normal @ (sun / np.linalg.norm(sun)), 0, 1)
    gloss = facing ** (6 + 40 * wetness) * (0.07 + 0.2 * wetness) * (1 + 0.5 * folds)
    underside = 0.55 + 0.45 * ramp(rise, -1, -0.5)
    lit = fur * (1.15 - 0.35 * wetness) * (0.4 + 0.85 * facing) * underside
    return np.asarray(lit + gloss, np.float32)


def _add_limbs_and_face(grey: Floats, along: Floats, centre: Floats, radius: Floats) -> None:
    length = len(along)

    def point(position: float, rise: float) -> tuple[int, int]:
        column = min(int(np.searchsorted(along, position)), length - 1)
        return column, int(centre[column] - rise * radius[column])

    shade = np.ones_like(grey)
    flipper = [(0.73, -0.3), (0.72, -0.62), (0.6, -0.85), (0.585, -0.62), (0.66, -0.42)]
    cv2.fillPoly(shade, [np.array([point(*corner) for corner in flipper])], (0.5,))
    for toe in (-0.6, -0.2, 0.2, 0.6):
        cv2.line(shade, point(0.01, toe), point(0.13, toe / 2), (0.4,), max(1, length // 250))
    cv2.circle(shade, point(0.94, 0.3), max(1, length // 85), (0.1,), -1)
    cv2.circle(shade, point(0.993, 0.3), max(1, length // 90), (0.25,), -1)
    cv2.line(shade, point(0.995, -0.35), point(0.96, -0.4), (0.4,), max(1, length // 300))
    grey *= cv2.GaussianBlur(shade, (0, 0), length / 450)
    for droop in (-0.4, -0.6, -0.8):
        cv2.line(grey, point(0.982, -0.1), point(0.945, droop), (0.4,), 1)
