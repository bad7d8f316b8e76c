"""Correct an import's station, and keep the archive's folders true to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import PurePosixPath

from edge.errors import EdgeError
from edge.intake.dating import settle_times
from edge.intake.shelving import framing_for, plan_moves
from edge.intake.workspace import Workspace
from edge.parsing.stations import Deployment
from edge.store import cameras, catalogue, imports, photos, poses
from edge.store.stations import Stations, save_deployments, spelling_of


def load_stations(workspace: Workspace, deployments: Sequence[Deployment]) -> int:
    """Returns how many analysed photos now have another region or tiling."""
    store = workspace.store
    before = Stations(store)
    with store.writing():
        save_deployments(store, deployments)
        named = {spelling_of(store, deployment.station) for deployment in deployments}
        for source in imports.all_imports(store):
            if named & {source.station, *cameras.stations_of(store, source.id)}:
                settle_times(store, source.id)
                workspace.apply_decisions(store, photos.with_detections(store, source.id))
    workspace.move_files()
    after = Stations(store)
    analysed = (photo for name in named for photo in photos.analysed_photos(store, None, name))
    return sum(framing_for(before, photo) != framing_for(after, photo) for photo in analysed)


@contextmanager
def refiling(workspace: Workspace, import_id: int) -> Iterator[None]:
    """Brings up to date all that follows from the station or kind that is changed inside."""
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
        settle_times(store, import_id)
        plan_moves(store, import_id)
        poses.unlink_import(store, import_id)
        workspace.apply_decisions(store, photos.with_detections(store, import_id))
    workspace.move_files()


def span_of(paths: list[str], first: str | None, last: str | None) -> slice:
    """From the photo named `first` to the one named `last`, both included."""
    start = _place_of(first, paths) if first else 0
    end = _place_of(last, paths) if last else len(paths) - 1
    if start > end >= 0:
        raise EdgeError(f"{first} comes after {last}")
    return slice(start, end + 1)


def _place_of(name: str, paths: list[str]) -> int:
    ending = PurePosixPath(name.casefold()).parts
    endings = (PurePosixPath(path.casefold()).parts[-len(ending) :] for path in paths)
    places = [place for place, other in enumerate(endings) if other == ending]
    if len(places) != 1:
        problem = (
            "several photos of that name; add its folder" if places else "no photo of that name"
        )
        raise EdgeError(f"{name}: this import has {problem}")
    return places[0]
