"""What light, weather and cheap cameras do to a frame."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.arrays import Floats, Pixels

from .frame import Frame


def add_reeds(frame: Frame, rng: np.random.Generator) -> None:
    """Thin stalks in front of everything. An outline runs straight through them."""
    height, width = frame.owners.shape
    stalks = np.zeros((height, width), np.uint8)
    clump, spread = rng.uniform(0, width), rng.uniform(30, 220)
    for _ in range(rng.integers(5, 45)):
        rise = np.linspace(0, 1, 6)
        x = rng.normal(clump, spread) + rng.normal(0, 70) * rise**2
        y = height * (1 - rng.uniform(0.3, 1) * rise)
        points = np.stack([x, y], 1).astype(np.int32)
        cv2.polylines(stalks, [points], False, (255,), int(rng.integers(1, 3)), cv2.LINE_AA)
    straw = rng.uniform(0.3, 0.85) * np.array([rng.uniform(0.6, 1), 0.85, 0.5], np.float32)
    frame.colour += cv2.blur(stalks, (2, 2))[..., None] / np.float32(255) * (straw - frame.colour)


def add_banner(frame: Frame, rng: np.random.Generator) -> None:
    rows = int(rng.integers(10, 24))
    paper = float(rng.integers(2))
    strip = np.full((rows, frame.owners.shape[1]), 255 * paper, np.uint8)
    text = f"CAM{rng.integers(99)}   {rng.integers(25)}C   {rng.integers(10**8)}  12:{rows}:00"
    corner = (int(rng.integers(250)), rows - 4)
    cv2.putText(strip, text, corner, cv2.FONT_HERSHEY_SIMPLEX, rows / 42, (255 * (1 - paper),))
    frame.colour[-rows:], frame.owners[-rows:] = strip[..., None] / 255, 0


def photographed(colour: Floats, rng: np.random.Generator) -> Pixels:
    """Through a lens that may be soft, and into a JPEG."""
    pixels = cv2.convertScaleAbs(colour, alpha=255)
    if rng.random() < 0.2:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.6))
    if rng.random() < 0.5:
        return pixels
    _, jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def relit(images: Tensor) -> Tensor:
    """B x 3 x H x W from 0 to 1, each in another light. On a GPU, where there is one."""

    def normal(spread: float, channels: int = 1) -> Tensor:
        return spread * torch.randn(len(images), channels, 1, 1, device=images.device)

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return low + (high - low) * torch.rand(len(images), channels, 1, 1, device=images.device)

    def sometimes(share: float) -> Tensor:
        return (uniform(0, 1) < share).float()

    def field(cells: int) -> Tensor:
        coarse = torch.randn(len(images), 1, cells, cells, device=images.device)
        return functional.interpolate(coarse, images.shape[2:], mode="bilinear")

    shadows = 1 - sometimes(0.15) * uniform(0.2, 0.6) * (4 * field(7)).clamp(0, 1)
    light = (uniform(0, 0.25) * field(3)).exp() * shadows
    images = (images * light * (normal(0.06, 3) + normal(0.15)).exp()).clamp(1e-4, 1)
    images = images ** normal(0.22).exp()
    mix = uniform(0.1, 1, 3)
    grey = (images * mix / mix.sum(1, keepdim=True)).sum(1, keepdim=True)
    infrared = sometimes(0.17)
    images = grey + (images - grey) * uniform(0.5, 1.4) * (1 - infrared)
    images = torch.lerp(images, uniform(0.5, 0.9), sometimes(0.08) * uniform(0.25, 0.65))  # fog
    dusk = sometimes(0.15) * (uniform(-2, -0.5) + normal(0.12, 3) * (1 - infrared))
    noise = uniform(0, 1).square() * 0.02 * torch.randn_like(grey)
    return (images * dusk.exp() + noise).clamp(0, 1)
