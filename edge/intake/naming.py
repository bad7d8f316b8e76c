"""A folder's name may name a new station, but joins an existing one only if the photos agree."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from edge.intake.cards import Card, card_folder
from edge.intake.inventory import Inventory
from edge.intake.scene_changes import same_camera, spread
from edge.intake.workspace import Workspace
from edge.media.capture import read_capture
from edge.media.scenes import Scene, read_scene
from edge.store import cameras
from edge.store.stations import spelling_of
from edge.text import name_key

_SAMPLES = 6
_EARLIER_IMPORTS = 4


@dataclass(frozen=True)
class _Sample:
    """Some photos of one card, with the numbers that the camera gave all of them."""

    photos: list[tuple[Path, str]]  # where each can be read, and its name on the card
    sizes: dict[str, int]  # by name
    folder: Path | None = None

    def scenes(self) -> list[Scene]:
        return [scene for path, name in self.photos if (scene := read_scene(path, name))]

    def overlaps(self, other: "_Sample") -> bool:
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
        self._named: dict[str, list[_Sample]] = defaultdict(list)

    def checked(self, card: Card, inventory: Inventory, import_id: int | None = None) -> Card:
        """The card, without its station if that is in doubt."""
        if not card.station or all(file.kind == "other" for file in inventory.to_archive):
            return card
        sample, named = _sample_of(card, inventory), self._named[name_key(card.station)]
        # Single files that are given together, from one folder, are one card.
        if not (
            card.declared or card.boat_survey or sample.folder in (seen.folder for seen in named)
        ):
            station = spelling_of(self._workspace.store, card.station)
            earlier = [*named[-_EARLIER_IMPORTS:], *self._archived(station, import_id)]
            if earlier and not _agrees(sample, earlier):
                question = (
                    f"its name is that of the station {station}, but its photos do not show that"
                    " the camera is the same"
                )
                return replace(card, station=None, question=question)
        named.append(sample)
        return card

    def _archived(self, station: str, own_import: int | None) -> list[_Sample]:
        store, samples = self._workspace.store, []
        for import_id in cameras.imports_at(store, station, own_import, _EARLIER_IMPORTS):
            stills = cameras.stills_at(store, import_id, station)
            chosen = [stills[place] for place in spread(0, len(stills) - 1, _SAMPLES)]
            photos = [(self._workspace.location_of(still.sha256), still.name) for still in chosen]
            samples.append(_Sample(photos, {still.name: still.size for still in stills}))
        return samples


def _agrees(sample: _Sample, earlier: list[_Sample]) -> bool:
    scenes = sample.scenes()
    # Its newest photos decide, since a card that was not wiped starts with another camera's.
    newest = [scene for scene in scenes if scene is scenes[-1] or same_camera([scene], scenes[-1:])]
    return not any(map(sample.overlaps, earlier)) and any(
        same_camera(newest, other.scenes()) for other in earlier
    )


def _sample_of(card: Card, inventory: Inventory) -> _Sample:
    stills = [
        (card.root / file.path, file.size) for file in inventory.to_archive if file.kind == "photo"
    ]
    chosen = [stills[place][0] for place in spread(0, len(stills) - 1, _SAMPLES)]
    return _Sample(
        [(path, path.name) for path in chosen],
        {path.name: size for path, size in stills},
        card_folder(card.root if card.root.is_dir() else card.root.parent),
    )
