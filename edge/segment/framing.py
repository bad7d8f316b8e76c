"""Look closer: a region of interest, and tiles for seals too small to see in the whole frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Floats
from edge.media.masks import fill_polygons, overlaps
from edge.media.pixels import Picture
from edge.segment.detection import Detection

Segment = Callable[[Picture], list[Detection]]
_OVERLAP = 0.25  # of a tile's side. A seal longer than this is found in the whole frame
_CUT = 0.01  # an outline this near a tile's inner edge may be cut by it


@dataclass(frozen=True)
class Framing:
    region: tuple[float, float, float, float] = (0, 0, 1, 1)  # left, top, right, bottom, 0 to 1
    tiles: int = 1  # along each side

    @property
    def tile_side(self) -> float:
        """As a share of the region's."""
        return 1 / (self.tiles - _OVERLAP * (self.tiles - 1))

    @property
    def zoom(self) -> float:
        """How many times more pixels across the photo needs than without framing."""
        left, top, right, bottom = self.region
        return 1 / (max(right - left, bottom - top) * self.tile_side)


def segment_framed(segment: Segment, picture: Picture, framing: Framing) -> list[Detection]:
    if framing == Framing():
        return segment(picture)
    region = np.reshape(framing.region, (2, 2)) * (picture.width, picture.height)
    found = _within(segment, picture, region)
    for tile in _tiles(region, framing) if framing.tiles > 1 else ():
        margin = _CUT * (tile[1] - tile[0]) * np.array([[1], [-1]])
        inner = np.where(np.isclose(tile, region), [[-np.inf], [np.inf]], tile + margin)
        whole = (one for one in _within(segment, picture, tile) if _inside(one.outline, inner))
        found += whole
    return _distinct(found, picture) if framing.tiles > 1 else found


def _tiles(region: Floats, framing: Framing) -> Iterator[Floats]:
    side = (region[1] - region[0]) * framing.tile_side
    for place in np.ndindex(framing.tiles, framing.tiles):
        corner = region[0] + side * (1 - _OVERLAP) * np.array(place)
        yield np.array([corner, corner + side])


def _within(segment: Segment, picture: Picture, window: Floats) -> list[Detection]:
    corners = (window * picture.reduction).round().astype(int)
    (left, top), (right, bottom) = corners
    if right <= left or bottom <= top:
        return []
    found = segment(Picture.of(picture.pixels[top:bottom, left:right]))
    return [
        replace(one, outline=((one.outline + corners[0]) / picture.reduction).round(1))
        for one in found
    ]


def _inside(outline: Floats, bounds: Floats) -> bool:
    return bool((outline > bounds[0]).all() and (outline < bounds[1]).all())


def _distinct(found: list[Detection], picture: Picture) -> list[Detection]:
    found = sorted(found, key=lambda one: -one.score)
    masks = [fill_polygons([one.outline], picture.width, picture.height) for one in found]
    shares = overlaps(masks, masks, of_found=True)
    kept: list[int] = []
    for place in range(len(found)):
        if all(max(shares[place, other], shares[other, place]) < 0.5 for other in kept):
            kept.append(place)
    return [found[place] for place in kept]
