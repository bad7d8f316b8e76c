"""A lake shore as a trail camera sees it: forest, water, stones, and seals on the stones."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Mask, Pixels
from edge.render.noise import fractal_noise, ramp, smooth_noise
from edge.render.seal import Sprite


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    seals: list[Mask]  # the visible part of each seal, over the whole frame


def render_scene(
    site: int,
    size: tuple[int, int],
    seals: Sequence[Sprite],
    rng: np.random.Generator,
    daylight: float = 1.0,
) -> Scene:
    """`site` fixes the shore and its stones; `rng` moves the water and places the seals."""
    layout = np.random.default_rng([site, 2])
    width, height = size
    horizon = int(height * layout.uniform(0.12, 0.3))
    picture = _lake(layout, rng, (height, width), horizon)
    for depth in np.sort(layout.uniform(0.1, 0.6, layout.integers(2, 6))):
        stone = render_stone(layout, int(width * depth * layout.uniform(0.25, 0.6)) + 8)
        foot = (int(layout.uniform(0, width)), int(horizon + depth * (height - horizon)))
        paste(picture, stone, foot)
    haul_out = render_stone(layout, int(width * layout.uniform(1.0, 1.2)), flatness=0.27)
    paste(picture, haul_out, (width // 2, int(height * 0.97)))

    masks: list[Mask] = []
    for place, seal in enumerate(seals):
        x = width * ((place + 0.5) / len(seals) + rng.uniform(-0.03, 0.03))
        covered = paste(picture, seal, (int(x), int(height * rng.uniform(0.76, 0.81))))
        masks = [mask & ~covered for mask in masks] + [covered]
    dusk_tint = np.array([1 + 0.2 * (1 - daylight), 1, 1 - 0.15 * (1 - daylight)], np.float32)
    exposed = picture * daylight * dusk_tint * 255
    exposed += 2 * rng.standard_normal((height, width, 1), dtype=np.float32)
    return Scene(exposed.clip(0, 255).astype(np.uint8), masks)


def render_stone(rng: np.random.Generator, width: int, flatness: float | None = None) -> Sprite:
    """A granite boulder with lichen and a wet foot. Without `flatness` it has a seal's bulk."""
    height = max(4, int(width * (flatness or rng.uniform(0.3, 0.55))))
    shape = (height, width)
    x = np.linspace(-1, 1, width, dtype=np.float32)
    y = np.linspace(1, -0.25, height, dtype=np.float32)[:, None]
    roundness = rng.uniform(2, 3.5)
    reach = (np.abs(x) ** roundness + np.where(y > 0, y, -4 * y) ** roundness) ** (1 / roundness)
    reach = reach * (1.1 + 0.045 * smooth_noise(rng, shape, width / 6))
    relief = fractal_noise(rng, shape, width / 7, 1.8)
    shading = 0.72 + 0.35 * y + 0.13 * relief - 0.15 * x * rng.uniform(-1, 1)
    shading *= 1 + 0.09 * smooth_noise(rng, shape, 1.5)
    shading *= 1 - 0.45 * ramp(np.abs(fractal_noise(rng, shape, width / 3, 2)), 0.035, 0)
    shading *= 0.45 + 0.55 * ramp(y + 0.04 * relief, -0.05, 0.12)
    lichen = ramp(fractal_noise(rng, shape, width / 25, 1.5), 0.9, 1.4)[..., None]
    rock = rng.uniform(0.3, 0.68) * (1 + rng.uniform(0, 1) * np.array([0.13, 0, -0.11]))
    colour = shading[..., None] * (rock + 0.45 * lichen * (np.array([0.6, 0.63, 0.52]) - rock))
    alpha = np.clip((1 - reach) * height, 0, 1)
    return Sprite(colour.clip(0, 1).astype(np.float32), alpha.astype(np.float32))


def paste(picture: Floats, sprite: Sprite, foot: tuple[int, int], shadow: float = 0.6) -> Mask:
    """Stand a sprite with its bottom centre at `foot`. Returns the pixels that it covers."""
    height, width = sprite.alpha.shape
    left, top = foot[0] - width // 2, foot[1] - height
    size = picture.shape[1], picture.shape[0]

    def placed(layer: Floats, drop: float = 0) -> Floats:
        return cv2.warpAffine(layer, np.array([[1.0, 0, left], [0, 1, top + drop]]), size)

    alpha = placed(sprite.alpha)
    low_part = sprite.alpha * np.linspace(0, 1, height, dtype=np.float32)[:, None]
    spread = max(1, height // 8)
    shade = shadow * cv2.blur(placed(low_part, height * 0.06), (2 * spread, spread))
    picture *= ((1 - shade) * (1 - alpha))[..., None]
    picture += placed(sprite.colour * sprite.alpha[..., None])
    return alpha > 0.5


def _lake(
    layout: np.random.Generator, rng: np.random.Generator, shape: tuple[int, int], horizon: int
) -> Floats:
    height, width = shape
    rows = np.arange(height, dtype=np.float32)[:, None]
    sky = np.array([0.74, 0.8, 0.88], np.float32) * rng.uniform(0.9, 1.1)
    clouds = sky * (1 + 0.05 * smooth_noise(rng, shape, height / 9, 4))[..., None]
    treetops = horizon * (0.5 + 0.09 * fractal_noise(layout, (1, width), width / 50))
    foliage = 1 + 0.3 * fractal_noise(layout, shape, height / 50, 0.45)
    forest = foliage[..., None] * np.array([0.15, 0.2, 0.14], np.float32)

    nearness = np.clip((rows - horizon) / (height - horizon), 0, 1)
    far_ripples = smooth_noise(rng, shape, max(1.0, height / 300), 12)
    near_ripples = fractal_noise(rng, shape, height / 55, 7)
    ripples = (1 - nearness) * far_ripples + nearness * near_ripples
    glitter = 0.42 - 0.2 * nearness + rng.uniform(0.06, 0.13) * ripples
    glitter *= 0.35 + 0.65 * ramp(nearness + 0.03 * ripples, 0.03, 0.2)
    deep = np.array([0.08, 0.12, layout.uniform(0.11, 0.22)], np.float32) * layout.uniform(0.6, 1.3)
    water = deep + glitter[..., None] * sky

    land = np.where((rows < treetops)[..., None], clouds, forest)
    return np.where((rows < horizon)[..., None], land, water).astype(np.float32)
