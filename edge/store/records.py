"""What the store's records have in common, and how a query names their fields."""

import json
import re
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.segment.detection import Box, box_of

LISTED = "(SELECT value FROM json_each(?))"  # for `IN`, with a JSON list as its parameter


def select(kind: Any, *qualified: str, **expressions: str) -> str:
    """A field is the column of that name, unless a `table.column` or an expression is given."""
    expressions |= {re.sub(r".*\.", "", column): column for column in qualified}
    names = (field.name for field in fields(kind))
    return "SELECT " + ", ".join(f'{expressions.get(name, name)} AS "{name}"' for name in names)


def outline_json(outline: Floats) -> str:
    return json.dumps(outline.astype(float).round(1).tolist(), separators=(",", ":"))


class Camera(NamedTuple):
    """A station's fixed camera, or else one that only a single import knows so far."""

    station: str | None
    import_id: int | None
    scene: int


@dataclass
class Taken:
    """Where and when a photo was taken."""

    station: str | None
    import_id: int
    taken_at: str | None
    run: str | None  # equal for the photos that are segmented together
    scene: int  # above 0 on a card that seems to have moved, until a person says where it was

    @property
    def camera(self) -> Camera | None:
        """None for an undated photo, or a photo from a boat survey."""
        shared = self.station and not self.scene
        return (
            Camera(self.station, None if shared else self.import_id, self.scene)
            if self.run
            else None
        )


@dataclass
class Outlined:
    """A place in a photo."""

    sha256: str
    frame: int
    outline: str  # JSON

    @property
    def points(self) -> Floats:
        return np.array(json.loads(self.outline))

    @cached_property
    def box(self) -> Box:
        return box_of(self.points)
