"""Move, divide and withdraw imports, and keep the cameras on one card apart."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from edge.errors import EdgeError
from edge.intake.cards import Card
from edge.intake.filing import refiling, span_of
from edge.intake.scene_changes import scenes_of
from edge.intake.workspace import Workspace
from edge.media.scenes import camera_marks, read_scene
from edge.store import cameras, corrections, imports, photos, poses, sightings
from edge.store.cameras import CardPhoto
from edge.store.imports import Import
from edge.store.stations import spelling_of

T = TypeVar("T")


def assign_import(
    workspace: Workspace, import_id: int, station: str | None, boat_survey: bool | None = None
) -> int:
    """A person's word on a whole import. Returns how many photos changed station.

    None leaves the station, or the kind, as it is. If earlier imports brought all of its photos,
    those photos are meant.
    """
    store = workspace.store
    on_card = cameras.photos_on_card(store, import_id)
    meant = [photo for photo in on_card if photo.import_id == import_id] or on_card
    station = station and spelling_of(store, station)
    with _correcting(workspace, import_id):
        if station:
            cameras.file_import(store, import_id, station, declared=True)
        if cameras.scenes_in_doubt(store, import_id):
            cameras.settle_scenes(store, import_id)
    if boat_survey is not None:
        for owner in {import_id, *(photo.import_id for photo in meant)}:
            with _correcting(workspace, owner):
                cameras.set_kind(store, owner, "survey" if boat_survey else "camera")
    return _move(workspace, meant, station, declared=True, scene=0) if station else 0


def follow_card(workspace: Workspace, source: Import, card: Card) -> None:
    """Give an import the station and kind that its card now has. Its scenes stay apart."""
    store = workspace.store
    station = spelling_of(store, card.station) if card.station else source.station
    with _correcting(workspace, source.id):
        cameras.file_import(store, source.id, station, card.declared or source.station_declared)
        cameras.set_kind(store, source.id, "survey" if card.boat_survey else source.kind)
        undivided = (
            photo for photo in photos.photos_of(store, source.id) if photo.station == source.station
        )
        cameras.file_photos(store, (photo.id for photo in undivided), station)


def assign_photos(
    workspace: Workspace,
    import_id: int,
    station: str,
    first: str | None = None,
    last: str | None = None,
    scene: int | None = None,
) -> int:
    """Divide an import: give a station to one of its scenes, or to the photos from the one named
    `first` to `last`. Returns how many photos changed station."""
    store = workspace.store
    source, on_card = imports.get_import(store, import_id), cameras.photos_on_card(store, import_id)
    chosen = on_card[span_of([str(source.source / photo.path) for photo in on_card], first, last)]
    if scene is not None:
        scenes = [seen.scene for seen in cameras.scenes_in_doubt(store, import_id)]
        if scene not in scenes:
            listed = ", ".join(map(str, scenes)) or "none"
            raise EdgeError(f"import {import_id} has no scene {scene}. Its scenes are: {listed}")
        chosen = [photo for photo in chosen if (photo.import_id, photo.scene) == (import_id, scene)]
    cameras.settle_scenes(store, import_id)
    station = spelling_of(store, station)
    if chosen and chosen[-1] is on_card[-1]:  # photos that the card gains will come after these
        cameras.file_import(store, import_id, station, declared=True)
    moved = _move(workspace, chosen, station, declared=True, scene=0)
    _settle_last_scene(workspace, import_id)
    return moved


def _settle_last_scene(workspace: Workspace, import_id: int) -> None:
    """Once all other scenes have gone to other stations, the last one is its station's own."""
    on_card = cameras.photos_on_card(workspace.store, import_id)
    in_doubt = [photo for photo in on_card if photo.import_id == import_id and photo.scene]
    if len({(photo.station, photo.scene) for photo in in_doubt}) == 1:
        station, ids = in_doubt[0].station, {photo.id for photo in in_doubt}
        if station and all(photo.id in ids for photo in on_card if photo.station == station):
            _move(workspace, in_doubt, station, in_doubt[0].declared, scene=0)


def withdraw_import(workspace: Workspace, import_id: int, withdrawn: bool = True) -> None:
    """Its photos leave every count and report. Its files stay in the archive, and people's
    decisions hold again if it is brought back."""
    with _correcting(workspace, import_id):
        holders = set_withdrawn(workspace, import_id, withdrawn)
    for holder in holders:
        with _correcting(workspace, holder):
            pass


def set_withdrawn(workspace: Workspace, import_id: int, withdrawn: bool) -> set[int]:
    """Returns the other imports that have gained photos or decisions, and are to be refiled."""
    store = workspace.store
    if not withdrawn:
        cameras.restore_photos(store, import_id)
        return {photo.import_id for photo in cameras.photos_on_card(store, import_id)} - {import_id}
    holders = cameras.other_holders(store, import_id)
    for photo_id, holder in holders.items():
        cameras.hand_over(store, photo_id, holder)
    shared = cameras.sightings_of(store, import_id)
    cameras.withdraw_photos(store, import_id)
    poses.adopt_orphans(store)
    sightings.sum_up(store, shared)
    return set(holders.values())


def check_cameras(workspace: Workspace, import_id: int) -> None:
    """Once a card is copied: keep its scenes apart, or else let its station reach those of its
    photos that an earlier import brought under a less sure name."""
    store = workspace.store
    source, on_card = imports.get_import(store, import_id), cameras.photos_on_card(store, import_id)
    if source.scenes_settled:
        return
    seen = _scenes_of(workspace, source, on_card) if source.kind == "camera" else [0] * len(on_card)
    scenes = defaultdict(list)
    # The first scene is kept apart too: it is the likeliest to be from another station.
    for photo, scene in zip(on_card, seen, strict=True):
        if photo.import_id == import_id and photo.scene != scene:
            scenes[scene].append(photo.id)
    if scenes:
        with refiling(workspace, import_id):
            for scene, photo_ids in scenes.items():
                cameras.file_photos(store, photo_ids, source.station, scene)
    earlier = [photo for photo in on_card if photo.import_id != import_id]
    # No scene tells a survey from the earlier trips on its card, so it must be the same trip.
    if any(seen) or (source.kind == "survey" and len(earlier) < len(on_card)):
        return
    whole = _imports_within(workspace, earlier)
    for other in whole if source.kind == "survey" else ():
        if imports.get_import(store, other).kind != "survey":
            with _correcting(workspace, other):
                cameras.set_kind(store, other, "survey")
    if source.station_declared:
        less_sure = [photo for photo in earlier if not (photo.station and photo.declared)]
    else:  # a folder of favourites says nothing about where they were taken
        less_sure = [photo for photo in earlier if not photo.station and photo.import_id in whole]
    if source.station:
        _move(workspace, less_sure, source.station, source.station_declared)


def _imports_within(workspace: Workspace, on_card: list[CardPhoto]) -> set[int]:
    """Those whose every photo is among these."""
    held = {photo.id for photo in on_card}
    return {
        import_id
        for import_id in {photo.import_id for photo in on_card}
        if all(photo.id in held for photo in photos.photos_of(workspace.store, import_id))
    }


def _scenes_of(workspace: Workspace, source: Import, on_card: list[CardPhoto]) -> list[int]:
    def read(reader: Callable[[Path, str], T], place: int) -> T | None:
        photo = on_card[place]
        name = Path(source.source, photo.path).name
        return reader(workspace.location_of(photo.sha256), name) if photo.kind == "photo" else None

    def pause_before(place: int) -> float:
        before, after = on_card[place - 1].taken_at, on_card[place].taken_at
        if not (before and after):
            return 0
        return abs(datetime.fromisoformat(after) - datetime.fromisoformat(before)).total_seconds()

    marks_at, scene_at = partial(read, camera_marks), partial(read, read_scene)
    return scenes_of(len(on_card), marks_at, scene_at, pause_before)


def _move(
    workspace: Workspace,
    chosen: Sequence[CardPhoto],
    station: str,
    declared: bool,
    scene: int | None = None,
) -> int:
    """Returns how many photos changed station. An import whose every photo moves, moves too."""
    store, by_import = workspace.store, defaultdict(set)
    for photo in chosen:
        if photo.station != station or scene not in (None, photo.scene):
            by_import[photo.import_id].add(photo.id)
    for import_id, photo_ids in by_import.items():
        with _correcting(workspace, import_id):
            cameras.file_photos(store, photo_ids, station, scene)
            if {photo.station for photo in photos.photos_of(store, import_id)} == {station}:
                cameras.file_import(store, import_id, station, declared)
    return len({photo.id for photo in chosen if photo.station != station})


@contextmanager
def _correcting(workspace: Workspace, import_id: int) -> Iterator[None]:
    with refiling(workspace, import_id):
        corrections.add_mark(workspace.store, import_id)
        yield
