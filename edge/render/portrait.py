"""A seal's cut-out as a field photo gives it: bent, half hidden, wet or moulting, in poor light."""

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.render.noise import ramp, remapped, smooth_noise
from edge.render.seal import Pose, render_seal


def render_portrait(
    individual: int, faces_left: bool, hardship: float, rng: np.random.Generator
) -> Pixels:
    """On black. A `hardship` of 0 is a clear side view; at 1, some can hardly be told."""
    pose = Pose(
        girth=rng.uniform(0.145, 0.21),
        head_lift=rng.uniform(0, 0.22),
        tail_lift=rng.uniform(0, 0.14),
        roll=rng.normal(0, 0.2 + 0.35 * hardship),
        turn=rng.uniform(-1, 1) * (0.2 + 0.4 * hardship),
        faces_left=faces_left,
        wetness=rng.uniform(0, 1),
    )
    seal = render_seal(individual, pose, 900, rng)
    colour: Floats = _weathered(seal.colour, hardship, rng)
    alpha = _partly_hidden(seal.alpha, hardship, rng)
    layers = _seen_from_elsewhere(np.dstack([colour, alpha]), hardship, rng)
    scale = np.exp(-rng.uniform(0, 1.1) * hardship)
    layers = cv2.resize(layers, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    colour = cv2.GaussianBlur(layers[..., :3], (0, 0), 0.4 + rng.exponential(0.5) * hardship)
    noise = rng.exponential(0.008) * hardship
    colour = colour + noise * rng.standard_normal((*colour.shape[:2], 1), np.float32)
    return np.asarray((16 + 239 * colour.clip(0, 1)) * (layers[..., 3:] > 0.5), np.uint8)


def _weathered(colour: Floats, hardship: float, rng: np.random.Generator) -> Floats:
    shape = colour.shape[:2]
    plain = cv2.blur(colour, (45, 45))
    if rng.random() < 0.5 * hardship:  # dry or moulting fur hides the rings, and has a grain
        dry = ramp(smooth_noise(rng, shape, 90, 1.5), *rng.normal(0, 0.7) + np.array([-0.3, 0.3]))
        grain = 1 + 0.1 * smooth_noise(rng, shape, 3, 2.5) + 0.06 * smooth_noise(rng, shape, 12)
        dull = 1.25 * plain * grain[..., None]
        colour = colour + (rng.uniform(0.5, 0.9) * dry)[..., None] * (dull - colour)
    if rng.random() < 0.45 * hardship:  # sun on wet fur
        sparkle = smooth_noise(rng, shape, rng.uniform(2.5, 8), 2)
        glints = sparkle + 1.2 * smooth_noise(rng, shape, 80)
        colour = colour + (rng.uniform(0.15, 0.6) * ramp(glints, 1.3, 2.6))[..., None]
    if rng.random() < 0.3 * hardship:  # the shadows of branches
        colour = colour * (1 - 0.5 * ramp(smooth_noise(rng, shape, 40, 0.5), 0.2, 0.6))[..., None]
    if rng.random() < 0.2 * hardship:  # infrared
        colour = np.dstack([(0.5 * (colour + plain).mean(2)).clip(0) ** 0.7] * 3)
    return np.asarray(colour * np.exp(rng.normal(0, 0.3 * hardship)), np.float32)


def _partly_hidden(alpha: Floats, hardship: float, rng: np.random.Generator) -> Floats:
    height, width = alpha.shape
    if rng.random() < 0.4 * hardship:  # by a stone, or by the edge of the frame
        across, down = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
        angle = rng.uniform(-0.2, np.pi + 0.2)
        roughness = 0.05 * smooth_noise(rng, alpha.shape, 80)
        reach = across * np.cos(angle) + down * np.sin(angle) + roughness
        alpha = alpha * (reach < rng.uniform(0.1, 0.6))
    return alpha.astype(np.float32)


def _seen_from_elsewhere(layers: Floats, hardship: float, rng: np.random.Generator) -> Floats:
    """Foreshortened, tilted, and with the skin slid over the blubber."""
    layers = np.pad(layers, ((140, 140), (30, 30), (0, 0)))
    shape = layers.shape[:2]
    x, y = np.meshgrid(*(np.arange(side) - side / 2 for side in shape[::-1]))
    tilt, shortening = rng.normal(0, 0.13 * hardship), 1 + rng.exponential(0.22) * hardship
    slides = [4 * hardship * smooth_noise(rng, shape, 110) for _ in range(2)]
    columns = (x + tilt * y) * min(shortening, 1.9) + shape[1] / 2 + slides[0]
    rows = y - tilt * x + shape[0] / 2 + slides[1]
    layers = remapped(layers, columns, rows)
    left, top, width, height = cv2.boundingRect((layers[..., 3] > 0.5).astype(np.uint8))
    return layers[top : top + height, left : left + width]
