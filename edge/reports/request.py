"""What a report is to cover, and the care that every format takes of people and places."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.intake.workspace import Workspace
from edge.parsing.stations import Deployment
from edge.parsing.typed import parse_moment
from edge.reports.sharing import Crop, crop_of
from edge.season.histories import Criteria
from edge.season.records import Records, Season
from edge.segment.detection import Box
from edge.store import days, season, tallies
from edge.store.database import Store
from edge.store.season import ReportedDetection, ReportedPhoto, ReportedSighting, Selection
from edge.store.sources import SOURCES
from edge.store.stations import Stations, spelling_of
from edge.text import storable
from edge.vocabulary import KNOWN_VIEWS, NOT_A_SEAL

UNDATED = "photos that are undated or have a doubtful clock"
SEXES = ("female", "male")  # all that other programs know
LICENCES = ("CC0-1.0", "CC-BY-4.0", "CC-BY-NC-4.0")  # those that GBIF accepts
LEAST_QUALITIES = ("good", "fair")
ROUNDED_DECIMALS = 1  # of a degree: about 11 km
Period = tuple[date | None, date | None]


def period_of(first: str | None, last: str | None) -> Period:
    """From days as people type them."""
    try:
        start, end = (parse_moment(day).date() if day else None for day in (first, last))
    except ValueError as error:
        raise EdgeError(str(error)) from None
    if start and end and start > end:
        raise EdgeError(f"From, {start}, is after To, {end}")
    return start, end


def selection_of(store: Store, stations: Iterable[str], period: Period, people: bool) -> Selection:
    known = {row.station for row in tallies.stations(store)} | set(Stations(store).deployments)
    spelt = tuple(spelling_of(store, station) for station in stations)
    if unknown := next((station for station in spelt if station and station not in known), None):
        listed = ", ".join(sorted(known - {""})) or "none"
        raise EdgeError(f"there is no station {unknown}. The stations are: {listed}")
    return Selection(spelt, *period, people)


class Placed(NamedTuple):
    utc_offset_hours: float | None = None
    latitude: float | None = None
    longitude: float | None = None


@dataclass
class Request:
    workspace: Workspace
    selection: Selection = field(default_factory=Selection)
    exact_positions: bool = False
    with_photos: bool = False
    separator: str = ","
    occasions: str = "week"
    view: str | None = None
    source: str | Sequence[str] = ()
    quality: str | None = None
    licence: str | None = None
    shoreline: Path | str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)  # what a page calls the options
    left_out: Counter[str] = field(default_factory=Counter)  # what, and why
    notes: list[str] = field(default_factory=list)
    _placed: dict[int, Placed] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.source = [self.source] if isinstance(self.source, str) else self.source
        for option, given, choices in (
            ("source", self.source, SOURCES),
            ("view", [self.view], KNOWN_VIEWS),
            ("quality", [self.quality], LEAST_QUALITIES),
            ("licence", [self.licence], LICENCES),
        ):
            if wrong := next((word for word in given if word and word not in choices), None):
                raise EdgeError(f"there is no {option} {wrong}. Choose from: {', '.join(choices)}")

    @property
    def store(self) -> Store:
        return self.workspace.store

    @cached_property
    def records(self) -> Records:
        return Records(self.store, self.selection)

    @property
    def stations(self) -> Stations:
        return self.records.stations

    def criteria(self, sources: Sequence[str] = SOURCES, quality: str | None = None) -> Criteria:
        """The arguments stand in where none was chosen."""
        return Criteria(self.source or sources, self.view, self.quality or quality)

    def label(self, option: str) -> str:
        return self.labels.get(option) or f"--{option.replace('_', '-')}"

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def remarks(self) -> list[str]:
        """All that the reader must be told, once the report is written."""
        omitted = [f"Left out {what}: {count:,}" for what, count in (+self.left_out).items()]
        return omitted + self.notes

    def count_unplaced(self) -> None:
        """A filter drops what has no date or no station, though it may belong in the report."""
        stations = self.selection.stations
        if any(self.selection.dates):
            self.count_undated()
        if stations and "" not in stations:
            unassigned = replace(self.selection, stations=("",))
            self.left_out["photos without a station"] = days.count_photos(self.store, unassigned)

    def count_undated(self) -> None:
        self.left_out[UNDATED] = days.count_undated(self.store, self.selection.stations)

    def count_other_seasons(self, reported: Season) -> None:
        effort = (day for day in self.records.effort if self.selection.has_date(day.date))
        others = sum(day.photos for day in effort if day.date and not reported.has(day.date))
        dates = f"{self.label('from')} and {self.label('to')}"
        self.left_out[f"photos of other seasons, which {dates} select"] = others

    def nothing_to_report(self, what: str) -> EdgeError:
        first, last = self.selection.dates
        limits = [
            f" at {', '.join(self.selection.stations)}" * bool(self.selection.stations),
            f" from {first}" * bool(first),
            f" up to {last}" * bool(last),
        ]
        problem = f"there is no {what}{''.join(limits) or ' yet'}, so nothing was written"
        return EdgeError("\n  ".join([problem, *self.remarks()]))

    def photos(self, detected: bool = False, counted: bool = True) -> Iterator[ReportedPhoto]:
        for photo in season.photos_in(self.store, self.selection, detected):
            if self.with_photos and not self.selection.people and photo.status == "waiting":
                self.left_out["photos not yet checked for people"] += counted
            elif self.selection.people or not photo.has_person:
                yield photo
            elif counted:
                self.left_out["photos of people"] += 1

    def detections(self, photo: ReportedPhoto) -> list[ReportedDetection]:
        """Without those that a person or a refit has dismissed."""
        found = season.detections_of(self.store, photo)
        return [detection for detection in found if detection.review != NOT_A_SEAL]

    def placed(self, seen: ReportedPhoto | ReportedSighting) -> Placed:
        """The position is its own, or else its station's."""
        time = seen.taken_at if isinstance(seen, ReportedPhoto) else seen.first_at
        placed = self.placed_at(seen.station, time)
        if seen.latitude is None:
            return placed
        return Placed(placed[0], self.rounded(seen.latitude), self.rounded(seen.longitude))

    def placed_at(self, station: str | None, time: str | None) -> Placed:
        return self.placed_by(self.stations.deployment_at(station, time))

    def placed_by(self, deployment: Deployment | None) -> Placed:
        if deployment is None:
            return Placed()
        if (key := id(deployment)) not in self._placed:  # a million photos ask
            position = map(self.rounded, (deployment.latitude, deployment.longitude))
            self._placed[key] = Placed(_hours_of(deployment.utc_offset), *position)
        return self._placed[key]

    def rounded(self, degrees: float | None) -> float | None:
        if degrees is None or self.exact_positions:
            return degrees
        option = self.label("exact_positions")
        self.note(
            f"Positions are rounded to 0.1 degrees, about 11 km. For exact ones, use {option}"
        )
        return round(degrees, ROUNDED_DECIMALS)

    def may_leave_whole(self, sha256: str) -> bool:
        """No detector finds every person, so it takes somebody's word."""
        return self.selection.people or season.is_cleared(self.store, sha256)

    def crop(
        self, sha256: str, frame: int = 0, box: Box | None = None, longest: int | None = None
    ) -> Crop:
        """A photo as it may be shared."""
        shown = None
        if not self.may_leave_whole(sha256):
            shown = [animal.points for animal in season.animals_in(self.store, sha256, frame)]
            self.note(
                "All but the animals is blurred, except in photos that a person has cleared."
                f" For whole photos, use {self.label('include_people')}"
            )
        return crop_of(self.workspace.location_of(sha256), frame, box, shown, longest)

    def share_photo(
        self, sha256: str, path: Path, frame: int = 0, box: Box | None = None
    ) -> tuple[int, int]:
        """Returns the corner at which it was cropped."""
        image, corner = self.crop(sha256, frame, box)
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, "JPEG", quality=95)
        return corner


def _hours_of(offset: str | None) -> float | None:
    return int(offset[:3]) + int(offset[0] + offset[4:]) / 60 if offset else None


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
