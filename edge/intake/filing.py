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
from edge.store import cameras, catalogue, corrections, imports, originals, photos, poses
from edge.store.database import Store
from edge.store.records import Taken
from edge.store.stations import Stations, save_deployments, spelling_of
from edge.vocabulary import AHEAD


def check_clock(store: Store, import_id: int) -> None:
    source, stations = imports.get_import(store, import_id), Stations(store)
    cards = defaultdict(list)
    for photo in photos.photos_of(store, import_id):
        cards[card_folder(Path(photo.source_path).parent), photo.station, photo.scene].append(photo)
    changed = {}
    for card in cards.values():
        times = [
            datetime.fromisoformat(photo.taken_at) if photo.taken_at else None for photo in card
        ]
        flags = flag_times(times, datetime.now(), source.kind == "camera")
        for photo, flag in zip(card, flags, strict=True):
            usable = (
                photo.station in stations.deployments and photo.taken_at and flag in (None, AHEAD)
            )
            if usable and not stations.deployment_at(photo.station, photo.taken_at):
                flag = OUTSIDE
            if flag != photo.clock_flag:
                changed[photo.id] = flag
    photos.set_clock_flags(store, changed)


def load_stations(workspace: Workspace, deployments: Sequence[Deployment]) -> int:
    """Returns how many analysed photos now have another region or tiling."""
    store = workspace.store
    before = Stations(store)
    with store.writing():
        save_deployments(store, deployments)
        named = {spelling_of(store, deployment.station) for deployment in deployments}
        for source in imports.all_imports(store):
            if named & {source.station, *cameras.stations_of(store, source.id)}:
                check_clock(store, source.id)
                workspace.apply_decisions(store, photos.with_detections(store, source.id))
    after = Stations(store)
    analysed = (photo for name in named for photo in photos.analysed_photos(store, None, name))
    return sum(framing_for(before, photo) != framing_for(after, photo) for photo in analysed)


def shift_import(
    workspace: Workspace, import_id: int, shift: timedelta, first: str | None, last: str | None
) -> int:
    """Shift the photos from the one named `first` to `last`. Returns how many have a time."""
    store = workspace.store
    with refiling(workspace, import_id):
        in_order = photos.photos_of(store, import_id)
        span = span_of([photo.source_path for photo in in_order], first, last)
        dated = [photo for photo in in_order[span] if photo.raw_taken_at]
        for photo in dated:
            photos.shift_clock(store, photo.id, shift)
        corrections.add_mark(store, import_id)
    return len(dated)


@contextmanager
def refiling(workspace: Workspace, import_id: int) -> Iterator[None]:
    """Brings up to date all that follows from the station, kind or clock that is changed inside."""
    store = workspace.store
    source = imports.get_import(store, import_id)
    workspace.move_files()
    with nullcontext() if source.in_place else workspace.archiving(), store.writing():
        before, stations = photos.analysed_photos(store, import_id, None), Stations(store)
        yield
        now = {photo.id: photo for photo in photos.analysed_photos(store, import_id, None)}
        kept = [(photo, now[photo.id]) for photo in before if photo.id in now]
        run_cameras = defaultdict(set)
        for old, new in kept:
            run_cameras[old.run].add(new.camera)
        other_kind = imports.get_import(store, import_id).kind != source.kind
        outdated = [
            new.id
            for old, new in kept
            if other_kind
            or (old.run and len(run_cameras[old.run]) > 1)  # two cameras shared their evidence
            or framing_for(stations, old) != framing_for(stations, new)
        ]
        photos.requeue(store, outdated)
        catalogue.follow_photos(store, import_id)
        _plan_moves(store, import_id)
        check_clock(store, import_id)
        poses.unlink_import(store, import_id)
        workspace.apply_decisions(store, photos.with_detections(store, import_id))
    workspace.move_files()


def _plan_moves(store: Store, import_id: int) -> None:
    filed = {photo.sha256: photo for photo in photos.photos_of(store, import_id)}
    source, places = imports.get_import(store, import_id), {}
    for file in imports.files_of(store, import_id).values():
        photo = filed.get(file.sha256 or "")
        if file.sha256 and (photo or (file.state == "stored" and file.kind == "other")):
            shelf = source.shelf(photo.station if photo else source.station)
            name = (source.source / file.path).name
            if file.state == "stored" or file.sha256 not in places:
                places[file.sha256] = place_for(
                    shelf, photo.taken_at if photo else None, name, file.sha256
                )
    originals.plan_moves(store, places)


def span_of(paths: list[str], first: str | None, last: str | None) -> slice:
    """From the photo named `first` to the one named `last`, both included."""
    start = _place_of(first, paths) if first else 0
    end = _place_of(last, paths) if last else len(paths) - 1
    if start > end >= 0:
        raise EdgeError(f"{first} comes after {last}")
    return slice(start, end + 1)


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


def framing_for(stations: Stations, photo: Taken) -> Framing:
    if deployment := stations.deployment_at(photo.station, photo.taken_at):
        return Framing(deployment.region or Framing().region, deployment.tiles)
    return Framing()
