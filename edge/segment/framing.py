"""Look closer: a region of interest, and tiles for seals too small to see in the whole frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Floats, Mask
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


@dataclass(frozen=True)
class Tile:
    """The region of interest, or a part of it."""

    picture: Picture
    corner: Floats  # in px of the whole photo's pixels, as decoded
    reduction: Floats  # of those pixels
    bounds: Floats  # two corners in px of the photo. What reaches them may be cut by the tile

    def in_photo(self, points: Floats) -> Floats:
        return np.asarray((points + self.corner) / self.reduction)

    def holds(self, points: Floats) -> Mask:
        """For each set of points, along the last axis but one."""
        return np.asarray(((points > self.bounds[0]) & (points < self.bounds[1])).all((-2, -1)))


def tiles_of(picture: Picture, framing: Framing) -> Iterator[Tile]:
    """The whole region comes first."""
    region = np.reshape(framing.region, (2, 2)) * (picture.width, picture.height)
    side = (region[1] - region[0]) * framing.tile_side
    places = np.ndindex(framing.tiles, framing.tiles) if framing.tiles > 1 else ()
    corners = (region[0] + side * (1 - _OVERLAP) * np.array(place) for place in places)
    for window in (region, *(np.array([corner, corner + side]) for corner in corners)):
        margin = _CUT * (window[1] - window[0]) * np.array([[1], [-1]])
        bounds = np.where(np.isclose(window, region), [[-np.inf], [np.inf]], window + margin)
        (left, top), (right, bottom) = in_pixels = (window * picture.reduction).round().astype(int)
        if right > left and bottom > top:
            part = Picture.of(picture.pixels[top:bottom, left:right])
            yield Tile(part, in_pixels[0], picture.reduction, bounds)


def segment_framed(segment: Segment, picture: Picture, framing: Framing) -> list[Detection]:
    if framing == Framing():
        return segment(picture)
    found = [
        replace(detection, outline=outline)
        for tile in tiles_of(picture, framing)
        for detection in segment(tile.picture)
        if tile.holds(outline := tile.in_photo(detection.outline).round(1))
    ]
    return _distinct(found, picture) if framing.tiles > 1 else found


def _distinct(found: list[Detection], picture: Picture) -> list[Detection]:
    found = sorted(found, key=lambda one: -one.score)
    masks = [fill_polygons([one.outline], picture.width, picture.height) for one in found]
    shares = overlaps(masks, masks, of_found=True)
    kept: list[int] = []
    for place in range(len(found)):
        if all(max(shares[place, other], shares[other, place]) < 0.5 for other in kept):
            kept.append(place)
    return [found[place] for place in kept]
