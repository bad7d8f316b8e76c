"""A folder's name may name a new station, but joins an existing one only if the photos agree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.intake.cards import Card, card_folder
from edge.intake.inventory import Inventory
from edge.intake.scene_changes import same_camera, spread
from edge.intake.workspace import Workspace
from edge.media.capture import read_capture
from edge.media.scenes import Scene, read_scene
from edge.store import cameras
from edge.store.database import Store
from edge.store.originals import find_original
from edge.store.stations import spelling_of
from edge.text import name_key

_SAMPLES = 6
_EARLIER_IMPORTS = 4


@dataclass(frozen=True)
class Sample:
    """Some photos of one card, with the numbers that the camera gave all of them."""

    photos: list[tuple[Path, str]]  # where each can be read, and its name on the card
    sizes: dict[str, int]  # by name
    folder: Path | None = None

    def scenes(self) -> list[Scene]:
        return [scene for path, name in self.photos if (scene := read_scene(path, name))]

    def overlaps(self, other: "Sample") -> bool:
        """One camera does not give one name to two photos in the same days."""
        if all(other.sizes.get(name, size) == size for name, size in self.sizes.items()):
            return False
        ours, theirs = (
            sorted(filter(None, (read_capture(path).taken_at for path, _ in sample.photos)))
            for sample in (self, other)
        )
        return bool(ours and theirs) and ours[0] <= theirs[-1] and theirs[0] <= ours[-1]


class Naming:
    """It remembers the cards that it has named, since those may not be in the archive yet."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._named: dict[str, list[Sample]] = defaultdict(list)

    def checked(self, card: Card, inventory: Inventory, import_id: int | None = None) -> Card:
        """The card, without its station if that is in doubt."""
        if not card.station or all(file.kind == "other" for file in inventory.to_archive):
            return card
        sample, named = _sample_of(card, inventory), self._named[name_key(card.station)]
        # Single files that are given together, from one folder, are one card.
        if not (
            card.declared or card.boat_survey or sample.folder in (seen.folder for seen in named)
        ):
            store, archive = self._workspace.store, self._workspace.archive.root
            station = spelling_of(store, card.station)
            stored = cameras.imports_at(store, station, import_id)
            if question := doubt_about(sample, store, archive, station, stored, named):
                return replace(card, station=None, question=question)
        named.append(sample)
        return card


def doubt_about(
    sample: Sample,
    store: Store,
    archive: Path,
    station: str,
    import_ids: Sequence[int],
    unstored: Sequence[Sample] = (),
) -> str | None:
    """Why a card may not join the station's imports, of which the latest comes first."""
    stored = (stored_sample(store, archive, it, station) for it in import_ids[:_EARLIER_IMPORTS])
    earlier = [*unstored[-_EARLIER_IMPORTS:], *stored]
    if not earlier or _agrees(sample, earlier):
        return None
    return (
        f"its name is that of the station {station}, but its photos do not show that the camera is"
        " the same"
    )


def stored_sample(store: Store, archive: Path, import_id: int, station: str) -> Sample:
    stills = cameras.stills_at(store, import_id, station)
    chosen = [stills[place] for place in spread(0, len(stills) - 1, _SAMPLES)]
    photos = [
        (original.location(archive), still.name)
        for still in chosen
        if (original := find_original(store, still.sha256))
    ]
    return Sample(photos, {still.name: still.size for still in stills})


def _agrees(sample: Sample, earlier: list[Sample]) -> bool:
    scenes = sample.scenes()
    # Its newest photos decide, since a card that was not wiped starts with another camera's.
    newest = [scene for scene in scenes if scene is scenes[-1] or same_camera([scene], scenes[-1:])]
    return not any(map(sample.overlaps, earlier)) and any(
        same_camera(newest, other.scenes()) for other in earlier
    )


def _sample_of(card: Card, inventory: Inventory) -> Sample:
    stills = [
        (card.root / file.path, file.size) for file in inventory.to_archive if file.kind == "photo"
    ]
    chosen = [stills[place][0] for place in spread(0, len(stills) - 1, _SAMPLES)]
    return Sample(
        [(path, path.name) for path in chosen],
        {path.name: size for path, size in stills},
        card_folder(card.root if card.root.is_dir() else card.root.parent),
    )
