"""Training frames with the backbone's tokens, computed once and kept on disk.

The backbone is frozen and costs more than the heads do. It runs as the same int8 graph that is
deployed, so the heads learn from the very tokens that they will be given.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from edge.arrays import Floats, Integers, Pixels
from edge.inference.model import open_session
from edge.segment.prepare import normalised

from ..convert.int8 import with_int8_products
from ..graphs import trace
from .backbone import Backbone
from .compose import Composer
from .frame import FRAME_SIZE
from .manifest import MANIFEST
from .weather import photographed

BYTES_PER_FRAME = 1_500_000


@dataclass(frozen=True)
class Example:
    pixels: Pixels
    tokens: Floats
    owners: Pixels
    doubts: Pixels
    classes: Integers


def frame_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.npz"


def fill_cache(folder: Path, composer: Composer, count: int, threads: int) -> Iterator[None]:
    """Yields once for each frame. Frame n depends on n alone, so an interrupted fill resumes."""
    folder.mkdir(parents=True, exist_ok=True)
    blank = torch.zeros(1, 3, *FRAME_SIZE[::-1])
    session = open_session(
        with_int8_products(trace(Backbone(), blank, "image", {}, ["t"]), lambda _: True)
    )

    def make(number: int) -> None:
        path = frame_path(folder, number)
        if path.exists():
            return
        rng = np.random.default_rng(number)
        frame = composer.frame(rng)
        pixels = photographed(frame.colour, rng)
        (tokens,) = session.run(None, {"image": normalised(pixels, MANIFEST)})
        unfinished = path.with_suffix(".part.npz")
        np.savez(
            unfinished,
            pixels=cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 93))[1],
            tokens=tokens[0].astype(np.float16),
            owners=cv2.imencode(".png", frame.owners)[1],
            doubts=cv2.imencode(".png", frame.doubts)[1],
            classes=np.array(frame.classes, np.int64),
        )
        unfinished.rename(path)

    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(make, range(count))


def load_example(path: Path) -> Example:
    with np.load(path) as stored:
        pixels, owners, doubts = (
            np.asarray(cv2.imdecode(stored[name], cv2.IMREAD_UNCHANGED))
            for name in ("pixels", "owners", "doubts")
        )
        return Example(pixels, stored["tokens"], owners, doubts, stored["classes"])
