"""The stage before all others: look again for the time of each photo that came without one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.analysis.worker import still_working
from edge.errors import UnreadableError, noticing_lack_of_memory
from edge.intake.dating import settle_times
from edge.intake.workspace import Workspace
from edge.media.banner import can_read_banners, read_banner
from edge.media.capture import Capture, read_capture
from edge.store import times
from edge.store.times import Unread

_PHOTOS_A_JOB = 8
Reading = tuple[Capture, str | None]  # the header, and the banner if it was looked at


@dataclass(frozen=True)
class TimeJob:
    photos: list[Unread]
    paths: list[Path]
    banners: bool

    @property
    def path(self) -> Path:
        return self.paths[0]


def awaited_work() -> tuple[str, ...]:
    """A photo waits to be segmented until this is done, since its time decides its run."""
    return (*readable_work(), "settle")


def readable_work() -> tuple[str, ...]:
    return ("header", "banner") if can_read_banners() else ("header",)


def next_job(workspace: Workspace, busy: Collection[TimeJob]) -> TimeJob | None:
    ids = [photo.id for job in busy for photo in job.photos]
    photos = times.unread(workspace.store, readable_work(), ids, _PHOTOS_A_JOB)
    paths = [workspace.location_of(photo.sha256) for photo in photos]
    return TimeJob(photos, paths, can_read_banners()) if photos else None


def read_times(paths: Sequence[Path], banners: bool) -> list[Reading | None]:
    """In a worker. None is for a file that is not there."""
    return [_read(path, banners) if path.exists() else None for path in paths]


def _read(path: Path, banners: bool) -> Reading:
    still_working()
    capture = read_capture(path)
    if capture.taken_at or not banners:
        return capture, None
    try:
        with noticing_lack_of_memory():
            return capture, read_banner(path)
    except UnreadableError:  # segmenting reports the cause
        return capture, ""


def save_readings(workspace: Workspace, job: TimeJob, readings: Sequence[Reading | None]) -> None:
    """A file that has been moved meanwhile is read again."""
    done = [
        (photo, reading or (Capture(), ""))
        for photo, path, reading in zip(job.photos, job.paths, readings, strict=True)
        if reading or workspace.settled_location(photo.sha256) == path
    ]
    with workspace.store.writing():
        for photo, reading in done:
            times.save_reading(workspace.store, photo.id, *reading)


def settle_next(workspace: Workspace) -> bool:
    """Returns False when no import was ready."""
    store = workspace.store
    if import_id := times.import_to_settle(store, readable_work()):
        with store.writing():
            workspace.apply_decisions(store, settle_times(store, import_id))
        workspace.move_files()
    return import_id is not None
