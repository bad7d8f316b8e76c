"""What a report is to cover, and the care that every format takes of people and places."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from PIL import Image

from edge.errors import EdgeError, UnreadableError
from edge.intake.workspace import Workspace
from edge.media.video import read_frames
from edge.parsing.typed import parse_moment
from edge.segment.detection import Box
from edge.store import season, tallies
from edge.store.database import Store
from edge.store.season import ReportedDetection, ReportedPhoto, Selection
from edge.store.stations import Stations, spelling_of
from edge.text import storable
from edge.vocabulary import NOT_A_SEAL

ROUNDED_DECIMALS = 1  # of a degree: about 11 km
Period = tuple[date | None, date | None]


def period_of(first: str | None, last: str | None) -> Period:
    """From days as people type them."""
    try:
        start, end = (parse_moment(day).date() if day else None for day in (first, last))
    except ValueError as error:
        raise EdgeError(str(error)) from None
    if start and end and start > end:
        raise EdgeError(f"the first day, {start}, is after the last day, {end}")
    return start, end


def selection_of(store: Store, stations: Iterable[str], period: Period, people: bool) -> Selection:
    known = {row.station for row in tallies.stations(store)} | set(Stations(store).deployments)
    spelt = tuple(spelling_of(store, station) for station in stations)
    if unknown := next((station for station in spelt if station and station not in known), None):
        listed = ", ".join(sorted(known - {""})) or "none"
        raise EdgeError(f"there is no station {unknown}. The stations are: {listed}")
    return Selection(spelt, *period, people)


@dataclass
class Request:
    workspace: Workspace
    selection: Selection = field(default_factory=Selection)
    exact_positions: bool = False
    with_photos: bool = False
    separator: str = ","
    occasions: str = "week"
    view: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)  # what, and why

    @property
    def store(self) -> Store:
        return self.workspace.store

    @cached_property
    def stations(self) -> Stations:
        return Stations(self.store)

    def photos(self, detected: bool = False, counted: bool = True) -> Iterator[ReportedPhoto]:
        for photo in season.photos_in(self.store, self.selection, detected):
            if self.with_photos and not self.selection.people and photo.status == "waiting":
                self.left_out["photos not yet checked for people"] += counted
            elif self.selection.people or not photo.has_person:
                yield photo
            elif counted:
                self.left_out["photos of people"] += 1

    def detections(self, photo: ReportedPhoto) -> list[ReportedDetection]:
        """Without those that a person has dismissed."""
        found = season.detections_of(self.store, photo)
        return [detection for detection in found if detection.review != NOT_A_SEAL]

    def position(self, photo: ReportedPhoto) -> tuple[float | None, float | None]:
        """A trail camera's own GPS tags are often made up, so only a boat survey's are believed,
        and what a person has typed."""
        if (photo.boat_survey or photo.has_typed_position) and photo.latitude is not None:
            return self.rounded(photo.latitude), self.rounded(photo.longitude)
        deployment = self.stations.deployment_at(photo.station, photo.taken_at)
        if deployment is None:
            return None, None
        return self.rounded(deployment.latitude), self.rounded(deployment.longitude)

    def rounded(self, degrees: float | None) -> float | None:
        return (
            degrees if degrees is None or self.exact_positions else round(degrees, ROUNDED_DECIMALS)
        )

    def share_photo(
        self, sha256: str, path: Path, frame: int = 0, box: Box | None = None
    ) -> tuple[int, int]:
        """Pixels alone, upright: no GPS, serial number or thumbnail comes along. Returns the
        corner at which it was cropped."""
        original = self.workspace.location_of(sha256)
        try:
            image = Image.fromarray(next(read_frames(original, only={frame}))[1].pixels)
        except UnreadableError as error:
            raise EdgeError(f"{original}: {error}. `edge verify` checks the archive") from None
        if not self.selection.people:
            image = _only(image, season.roi_searched(self.store, sha256))
        x, y, width, height = box or (0, 0, *image.size)
        margin = max(width, height) // 12
        left, top = max(0, x - margin), max(0, y - margin)
        right, bottom = min(image.width, x + width + margin), min(image.height, y + height + margin)
        path.parent.mkdir(parents=True, exist_ok=True)
        image.crop((left, top, right, bottom)).save(path, "JPEG", quality=95)
        return left, top


def _only(image: Image.Image, roi: Sequence[float] | None) -> Image.Image:
    """Nobody has looked for people outside the region of interest, so that is made black."""
    if roi is None:
        return image
    left, top, right, bottom = (round(a * b) for a, b in zip(roi, image.size * 2, strict=True))
    blank = Image.new("RGB", image.size)
    blank.paste(image.crop((left, top, right, bottom)), (left, top))
    return blank


def file_of(photo: ReportedPhoto) -> str:
    """Within the archive, or in full for a photo that was indexed in place."""
    return storable(os.fsdecode(photo.path))


def relative_box(detection: ReportedDetection, photo: ReportedPhoto) -> list[float]:
    """x, y, width and height, as shares of the photo's sides."""
    box, sides = (
        (detection.x, detection.y, detection.width, detection.height),
        (photo.width, photo.height),
    )
    return [round(length / side, 5) for length, side in zip(box, sides * 2, strict=True)]
