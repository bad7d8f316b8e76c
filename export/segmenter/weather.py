"""What light, weather and cheap cameras do to a frame."""

import cv2
import numpy as np

from edge.arrays import Floats, Pixels
from edge.render.noise import smooth_noise

from .frame import Frame


def add_reeds(frame: Frame, rng: np.random.Generator) -> None:
    """Thin stalks in front of everything. An outline runs straight through them."""
    height, width = frame.owners.shape
    stalks = np.zeros((height, width), np.uint8)
    clump, spread = rng.uniform(0, width), rng.uniform(40, 300)
    for _ in range(rng.integers(5, 45)):
        rise = np.linspace(0, 1, 6)
        x = rng.normal(clump, spread) + rng.normal(0, 70) * rise**2
        y = height * (1 - rng.uniform(0.3, 1) * rise)
        points = np.stack([x, y], 1).astype(np.int32)
        cv2.polylines(stalks, [points], False, (255,), int(rng.integers(1, 4)), cv2.LINE_AA)
    straw = rng.uniform(0.3, 0.85) * np.array([rng.uniform(0.6, 1), 0.85, 0.5], np.float32)
    frame.colour += cv2.blur(stalks, (2, 2))[..., None] / np.float32(255) * (straw - frame.colour)


def add_banner(frame: Frame, rng: np.random.Generator) -> None:
    rows = int(rng.integers(14, 34))
    paper = float(rng.integers(2))
    strip = np.full((rows, frame.owners.shape[1]), 255 * paper, np.uint8)
    text = f"CAM{rng.integers(99)}   {rng.integers(25)}C   {rng.integers(10**8)}  12:{rows}:00"
    corner = (int(rng.integers(250)), rows - 4)
    cv2.putText(strip, text, corner, cv2.FONT_HERSHEY_SIMPLEX, rows / 42, (255 * (1 - paper),))
    frame.colour[-rows:], frame.owners[-rows:] = strip[..., None] / 255, 0


def photographed(colour: Floats, rng: np.random.Generator) -> Pixels:
    shape = colour.shape[:2]
    cast = np.exp(rng.normal(0, 0.05, 3) + rng.normal(0, 0.12)).astype(np.float32)
    colour = (colour.clip(0, 1) * cast) ** np.float32(np.exp(rng.normal(0, 0.2)))
    condition = rng.random()
    if condition < 0.14:  # grey, with the fall-off of an infrared flash
        light = np.exp(rng.uniform(0, 0.4) * smooth_noise(rng, shape, 400))
        grey = colour @ rng.dirichlet((3, 3, 1)).astype(np.float32) * light
        colour = np.dstack([grey] * 3)
    elif condition < 0.24:  # dusk
        colour = colour * rng.uniform(0.2, 0.55) * np.exp(rng.normal(0, 0.1, 3)).astype(np.float32)
    elif condition < 0.31:  # fog
        density = rng.uniform(0.25, 0.6) + 0.08 * smooth_noise(rng, shape, 300)
        colour = colour + density[..., None] * (rng.uniform(0.5, 0.9) - colour)

    sharpness = rng.random()
    if sharpness < 0.2:
        shrink = rng.uniform(0.2, 0.6)
        colour = cv2.resize(colour, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    elif sharpness < 0.3:
        colour = cv2.GaussianBlur(colour, (0, 0), rng.uniform(0.8, 2.8))
    noise = rng.exponential(0.007) * rng.standard_normal((*colour.shape[:2], 1), dtype=np.float32)
    pixels = ((colour + noise).clip(0, 1) * 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))))
    return cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), shape[::-1])
