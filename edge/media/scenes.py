"""Do two photos come from one fixed camera? By the camera's own marks, and by the scene."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from edge.arrays import Floats
from edge.errors import UnreadableError
from edge.media.pixels import FORMATS, read_picture

_SIZE = (320, 192)
_BANNER = 8  # an eighth at the top and the bottom holds captions, which all cameras of a make share
_SHAKE = 16  # px by which the view may shift when a card is changed
_DARKEST = 25  # mean grey level, below which a frame shows only its noise
# Reconyx MakerNotes: how one starts, and the bytes that hold the serial number.
_RECONYX = {b"\x01\xf1": slice(42, 72), b"RECONYXUF": slice(75, 90), b"RECONYXH2": slice(126, 156)}
_NUMBERED_NAME = re.compile(r"([A-Z_]{3,4})\d{4,5}")  # as IMG_0001 or RCNX0001
Marks = tuple[object, ...]  # what stays the same in all of one camera's photos


@dataclass(frozen=True, eq=False)
class Scene:
    camera: Marks
    edges: Floats  # height x width x 2: the direction of the edge at each px
    layout: Floats  # the broad light and dark areas, as a unit vector
    grey: bool  # as under an infrared flash

    def likeness(self, other: "Scene") -> float:
        """From 0 to 1. Unrelated views give about 0.03, and two cameras' photos always give 0."""
        if self.camera != other.camera:
            return 0
        middle = other.edges[_SHAKE:-_SHAKE, _SHAKE:-_SHAKE]
        return float(cv2.matchTemplate(self.edges, middle, cv2.TM_CCORR_NORMED).max())


def read_scene(path: Path, name: str) -> Scene | None:
    """`name` is the one that the camera gave it. None for a photo that shows nothing."""
    try:
        picture = read_picture(path, longest=_SIZE[0])
    except UnreadableError:
        return None
    banner = len(picture.pixels) // _BANNER
    pixels = picture.pixels[banner : len(picture.pixels) - banner]
    pixels = cv2.resize(pixels, _SIZE, interpolation=cv2.INTER_AREA)
    if pixels.mean() < _DARKEST:
        return None
    camera = (picture.width, picture.height, camera_marks(path, name))
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    colourfulness = np.ptp(pixels[::4, ::4], axis=2).mean()
    return Scene(camera, _edge_directions(grey), _layout(grey), bool(colourfulness < 3))


def _edge_directions(grey: Floats) -> Floats:
    """Light, snow and wetness change how strong an edge is and which side is brighter, so both are
    taken out. So are long edges such as a horizon, which any shore has."""
    light = cv2.GaussianBlur(cv2.log(grey + 10), (0, 0), 0.8)
    across, down = cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1)
    strength = cv2.magnitude(across, down) + 1e-6
    scale = strength * (cv2.blur(strength, (13, 13)) + 0.02)
    doubled = cv2.merge([(across * across - down * down) / scale, 2 * across * down / scale])
    return np.asarray(doubled - cv2.blur(doubled, (13, 13)))


def _layout(grey: Floats) -> Floats:
    """It outlasts rain on the lens. Each row's mean is taken out, as any shore has a horizon."""
    small = cv2.resize(grey, (20, 12), interpolation=cv2.INTER_AREA)
    across = (small - small.mean(1, keepdims=True)).ravel()
    return np.asarray(across / (np.linalg.norm(across) + 1e-6))


def camera_marks(path: Path, name: str) -> Marks | None:
    """The size, style of name, make, model and serial number. Only the header is read."""
    numbered = _NUMBERED_NAME.fullmatch(Path(name).stem.upper())
    try:
        with Image.open(path, formats=FORMATS) as image:
            exif = Image.Image.getexif(image)
            details = exif.get_ifd(IFD.Exif)
    except Exception:  # Pillow raises many kinds for damaged metadata
        return None
    note = details.get(Base.MakerNote)
    note = note if isinstance(note, bytes) else b""
    serials = (note[place] for start, place in _RECONYX.items() if note.startswith(start))
    body = exif.get(Base.Make), exif.get(Base.Model), details.get(Base.BodySerialNumber)
    return image.size, numbered and numbered[1], *body, *serials
