"""Correct an import's station or clock, and keep the archive's folders true to them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath

from edge.errors import EdgeError
from edge.intake.archive import place_for
from edge.intake.cards import card_folder
from edge.intake.clock import OUTSIDE, flag_times
from edge.intake.workspace import Workspace
from edge.parsing.stations import Deployment
from edge.segment.framing import Framing
from edge.store import catalogue, corrections, imports, originals, photos, poses
from edge.store.database import Row, Store
from edge.store.stations import Stations, save_deployments, spelling_of
from edge.vocabulary import AHEAD


def check_clock(store: Store, number: int) -> None:
    source = imports.get_import(store, number)
    cards = defaultdict(list)
    for row in photos.photos_of(store, number):
        cards[card_folder(Path(row["source_path"]).parent)].append(row)
    stations = Stations(store)
    flags = {}
    for row, flag in (one for rows in cards.values() for one in _flagged(rows, source.kind)):
        deployed = source.station in stations.deployments and row["taken_at"]
        usable = deployed and flag in (None, AHEAD)
        if usable and not stations.deployment_at(source.station, row["taken_at"]):
            flag = OUTSIDE
        if flag != row["clock_flag"]:
            flags[row["id"]] = flag
    photos.set_clock_flags(store, flags)


def _flagged(rows: list[Row], kind: str) -> Iterator[tuple[Row, str | None]]:
    times = [row["taken_at"] and datetime.fromisoformat(row["taken_at"]) for row in rows]
    return zip(rows, flag_times(times, datetime.now(), kind == "camera"), strict=True)


def load_stations(workspace: Workspace, deployments: Sequence[Deployment]) -> int:
    """Returns how many analysed photos now have another region or tiling."""
    store = workspace.store
    before = Stations(store)
    with store.writing():
        save_deployments(store, deployments)
        named = {spelling_of(store, one.station) for one in deployments}
        for source in imports.all_imports(store):
            if source.station in named:
                check_clock(store, source.id)
                workspace.apply_decisions(store, photos.with_detections(store, source.id))
    after = Stations(store)
    times = (
        (name, row["taken_at"])
        for name in named
        for row in photos.analysed_photos(store, None, name)
    )
    return sum(framing_for(before, *one) != framing_for(after, *one) for one in times)


def assign_import(
    workspace: Workspace, number: int, station: str | None, survey: bool | None
) -> None:
    """None leaves the station, or the kind, as it is."""
    store = workspace.store
    with refiling(workspace, number):
        corrections.add_mark(store, number)
        source = imports.get_import(store, number)
        kind = source.kind if survey is None else "survey" if survey else "camera"
        photos.assign(
            store, number, spelling_of(store, station) if station else source.station, kind
        )


def shift_import(
    workspace: Workspace, number: int, shift: timedelta, first: str | None, last: str | None
) -> int:
    """Shift the photos from the one named `first` to `last`. Returns how many have a time."""
    store = workspace.store
    with refiling(workspace, number):
        rows = photos.photos_of(store, number)
        paths = [row["source_path"] for row in rows]
        start = _place_of(first, paths) if first else 0
        end = _place_of(last, paths) if last else len(rows) - 1
        if start > end >= 0:
            raise EdgeError(f"{first} comes after {last}")
        dated = [row["id"] for row in rows[start : end + 1] if row["raw_taken_at"]]
        photos.shift_clock(store, dated, shift)
        corrections.add_mark(store, number)
    return len(dated)


@contextmanager
def refiling(workspace: Workspace, number: int) -> Iterator[None]:
    """Brings up to date all that follows from the station, kind or clock that is changed inside."""
    store = workspace.store
    source = imports.get_import(store, number)
    workspace.move_files()
    with nullcontext() if source.in_place else workspace.archiving(), store.writing():
        framed = _framings(store, number)
        yield
        other_kind = imports.get_import(store, number).kind != source.kind
        now = _framings(store, number)
        photos.requeue(store, [one for one in now if other_kind or now[one] != framed[one]])
        catalogue.follow_photos(store, number)
        _plan_moves(store, number)
        check_clock(store, number)
        poses.unlink_import(store, number)
        workspace.apply_decisions(store, photos.with_detections(store, number))
    workspace.move_files()


def _framings(store: Store, number: int) -> dict[int, Framing]:
    stations, rows = Stations(store), photos.analysed_photos(store, number, None)
    return {row["id"]: framing_for(stations, row["station"], row["taken_at"]) for row in rows}


def _plan_moves(store: Store, number: int) -> None:
    times = {row["sha256"]: row["taken_at"] for row in photos.photos_of(store, number)}
    source = imports.get_import(store, number)
    places = {
        one.sha256: place_for(
            source.shelf, times.get(one.sha256), (source.source / one.path).name, one.sha256
        )
        for one in imports.files_of(store, number).values()
        if one.sha256 and one.state == "stored"
    }
    originals.plan_moves(store, places)


def _place_of(name: str, paths: list[str]) -> int:
    ending = PurePosixPath(name.casefold()).parts
    places = [
        n
        for n, path in enumerate(paths)
        if PurePosixPath(path.casefold()).parts[-len(ending) :] == ending
    ]
    if len(places) != 1:
        problem = (
            "several photos of that name; add its folder" if places else "no photo of that name"
        )
        raise EdgeError(f"{name}: this import has {problem}")
    return places[0]


def framing_for(stations: Stations, station: str | None, taken_at: str | None) -> Framing:
    deployment = stations.deployment_at(station, taken_at)
    return (
        Framing(deployment.region or Framing().region, deployment.tiles)
        if deployment
        else Framing()
    )
