"""Camtrap DP's deployments. Its readers take a deployment's length for its effort, so one of ours
is cut where the camera had failed, and where the selection ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from edge.errors import EdgeError
from edge.parsing.stations import Deployment
from edge.reports.request import UNDATED, Request
from edge.reports.sheets import Row
from edge.store.season import ReportedPhoto
from edge.store.sources import CAMERA

METHODS = {"time-lapse": "timeLapse", "motion": "activityDetection"}
_ROUNDING_METRES = 8000  # half the diagonal of a tenth of a degree, at its largest
_SECOND = timedelta(seconds=1)
_EXAMPLES = {
    "title": "'Seals of Pihlajavesi 2026'",
    "contact": "a person's name",
    "sampling_design": "targeted",
}


@dataclass(eq=False)
class Stretch:
    """A part of a deployment in which the camera worked. None is an end that nobody has given."""

    deployment: Deployment
    start: datetime | None
    end: datetime | None
    first_photo: str = ""
    last_photo: str = ""

    @property
    def id(self) -> str:
        start = self.start or datetime.fromisoformat(self.first_photo)
        return f"{self.deployment.station}_{start:%Y%m%d-%H%M}"

    def has(self, time: datetime) -> bool:
        return (self.start or time) <= time <= (self.end or time)

    def stamp(self, time: str | None) -> str:
        return f"{time}{self.deployment.utc_offset}"


class Stretches:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._of: dict[tuple[str, datetime], list[Stretch]] = {}
        for photo, stretch in self.photos(counted=False):
            stretch.first_photo = stretch.first_photo or photo.taken_at or ""
            stretch.last_photo = photo.taken_at or ""
        # A motion camera that saw nothing has still looked.
        quiet_days = (
            (day.station, f"{day.date}T12:00:00")
            for day in request.records.effort
            if day.watched and not day.photos and request.selection.has_date(day.date)
        )
        quiet = {part for day in quiet_days if (part := self._at(*day)) and part.start and part.end}
        everything = (stretch for key in sorted(self._of) for stretch in self._of[key])
        self.used = [part for part in everything if part.first_photo or part in quiet]
        if not self.used:
            for _ in self.photos():  # to count what is left out, and why
                pass
            raise request.nothing_to_report("dated photo from a station's fixed camera")
        self._require_details()

    def photos(self, counted: bool = True) -> Iterator[tuple[ReportedPhoto, Stretch]]:
        for photo in self._request.photos(counted=counted):
            stretch = self._at(photo.station, photo.taken_at)
            reasons = {
                "photos of boat surveys and citizens": photo.source != CAMERA,
                "photos without a station": not photo.station,
                UNDATED: not photo.taken_at,
                "photos without a time of day": "T" not in (photo.taken_at or ""),
                "photos that could not be read": photo.status == "failed",
                "photos outside their station's deployments, or in a failure": not stretch,
            }
            if reason := next((reason for reason, applies in reasons.items() if applies), None):
                self._request.left_out[reason] += counted
            elif stretch:
                yield photo, stretch

    def _at(self, station: str | None, time: str | None) -> Stretch | None:
        stations = self._request.stations
        if not (station and time):
            return None
        deployment = stations.deployment_at(station, time)
        if not deployment and station in stations.deployments:
            return None
        if (key := (station, deployment.first if deployment else datetime.min)) not in self._of:
            self._of[key] = list(_working(deployment or Deployment(station=station)))
        moment = datetime.fromisoformat(time)
        return next((stretch for stretch in self._of[key] if stretch.has(moment)), None)

    def _require_details(self) -> None:
        request, needs = self._request, []
        for stretch in self.used:
            given = dict(stretch.deployment)
            wanted = ("latitude", "longitude", "utc_offset", "trigger")
            if missing := ", ".join(name for name in wanted if given[name] is None):
                where = request.labels.get("stations", "in a file for `edge stations`")
                needs.append(f"station {given['station']}: its {missing}, {where}")
        needs += [
            f"{request.label(name)}, such as {example}"
            for name, example in _EXAMPLES.items()
            if not getattr(request.workspace.config, name)
        ]
        if needs:
            lines = ["Camtrap DP needs what only you know. Add:", *dict.fromkeys(needs)]
            raise EdgeError("\n  ".join(lines))


def _working(deployment: Deployment) -> Iterator[Stretch]:
    # One that is still running has been watched only up to its last photo.
    start, end = deployment.start, deployment.end if deployment.last <= datetime.now() else None
    for first, last in sorted(deployment.failures):
        yield Stretch(deployment, start, min(first - _SECOND, end or first))
        start = max(last + _SECOND, start or last)
    yield Stretch(deployment, start, end)


def deployment_row(request: Request, stretch: Stretch) -> Row:
    deployment, (first, last) = stretch.deployment, request.selection.dates
    start, end = stretch.first_photo, stretch.last_photo
    if stretch.start:
        start = max(stretch.start.isoformat(timespec="seconds"), f"{first or 1000}T00:00:00")
    if stretch.end:
        end = min(stretch.end.isoformat(timespec="seconds"), f"{last or 9999}T23:59:59")
    return {
        "deploymentID": stretch.id,
        "locationID": deployment.station,
        "locationName": deployment.station,
        "latitude": request.rounded(deployment.latitude),
        "longitude": request.rounded(deployment.longitude),
        "coordinateUncertainty": None if request.exact_positions else _ROUNDING_METRES,
        "deploymentStart": stretch.stamp(start),
        "deploymentEnd": stretch.stamp(end),
        "timestampIssues": "false",  # doubtful times are left out
        "deploymentComments": (
            None
            if stretch.start and stretch.end
            else "Start or end is that of the first or last photo"
        ),
    }
