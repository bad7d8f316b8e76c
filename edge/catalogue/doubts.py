"""The standing list of likely duplicates and likely misfiled photos."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from edge.catalogue.likeness import Likeness
from edge.intake.workspace import Workspace
from edge.match.ranking import KNOWN_SCORE, NEW_SCORE
from edge.progress import tracked
from edge.store import catalogue, checks, named_photos
from edge.store.catalogue import CataloguePhoto
from edge.store.checks import Check, CheckedPhoto
from edge.store.database import Store

Kind = Literal["duplicate", "misfiled", "unlike"]
_KINDS: tuple[Kind, ...] = ("duplicate", "misfiled", "unlike")


@dataclass(frozen=True)
class Doubt:
    kind: Kind
    photo: CataloguePhoto
    other: CataloguePhoto  # another individual's that matches, or else its own that does not
    score: float
    keypoints: int

    def __str__(self) -> str:
        photo, other = self.photo, self.other
        matching = f"{photo.source_path} matches {other.source_path} in {self.keypoints} keypoints"
        if self.kind == "duplicate":
            return f"Likely duplicate: {' and '.join(self.names)}. {matching}"
        if self.kind == "misfiled":
            shows = f"a photo of {photo.individual} shows {other.individual}"
            return f"Likely misfiled: {shows}. {matching}"
        return (
            f"Perhaps another seal: {photo.source_path} matches no other photo of"
            f" {photo.individual}"
        )

    @property
    def names(self) -> list[str]:
        return sorted({self.photo.individual, self.other.individual})


def check_catalogue(workspace: Workspace) -> Iterator[Check]:
    """Of the photos that are new or have moved. Each check is saved as it is made, so the work can
    stop at any time."""
    store = workspace.store
    if photo_ids := checks.unchecked(store):
        likeness = Likeness(workspace)
        for photo_id in tracked(photo_ids, "Looking for duplicates"):
            if photo := catalogue.get_photo(store, photo_id):
                checks.save_check(store, check := _check(store, likeness, photo))
                yield check


def _check(store: Store, likeness: Likeness, photo: CataloguePhoto) -> Check:
    check = Check(photo.id, photo.individual_id)
    if not (features := likeness.features_of(photo.id)):
        return check
    same_seal = set(likeness.photos_of[photo.individual_id])
    beside = {other.id for other in catalogue.from_file(store, photo.sha256)}
    for best in likeness.ranking(features, same_seal | beside)[:1]:
        check.other_photo_id, check.other_score = best.photo, best.score
        check.keypoints = best.keypoints
    batches = named_photos.batches_of(store, photo.individual_id)
    earlier = {other for other in same_seal if batches.get(other, 0) < batches.get(photo.id, 0)}
    check.added_later = bool(earlier)
    # Two photos of a stranger that come in together must not vouch for each other.
    if references := (earlier or same_seal) - beside:
        check.own_photo_id = min(references)
        for best in likeness.ranking(features, (same_seal - references) | beside):
            if best.individual == photo.individual_id:
                check.own_photo_id, check.own_score = best.photo, best.score
    return check


def standing_doubts(store: Store) -> list[Doubt]:
    """The surest first. A doubt leaves the list once a person has decided on it."""
    checked = {check.photo_id: check for check in checks.all_checks(store)}
    distinct = checks.distinct_pairs(store)
    supported = {check.photo_id for check in checked.values() if check.own_score >= KNOWN_SCORE}
    supported |= {checked[photo].own_photo_id or 0 for photo in supported}
    by_pair = defaultdict(list)
    for check in sorted(checked.values(), key=lambda check: -check.other_score):
        if check.other_score >= KNOWN_SCORE:
            by_pair[frozenset((check.individual_id, check.other_individual_id or 0))].append(check)
    doubted: list[tuple[Kind, CheckedPhoto]] = []
    for pair, matches in by_pair.items():
        # A photo that matches nothing of its own, where the other seal's photos match each other.
        strays = [
            check
            for check in matches
            if check.own_photo_id
            and not (check.photo_id in supported or check.vouched_for)
            and check.other_photo_id in supported
        ]
        doubted += [("misfiled", check) for check in strays]
        explained = {check.photo_id for check in strays}
        rest = [hit for hit in matches if explained.isdisjoint((hit.photo_id, hit.other_photo_id))]
        doubted += [("duplicate", check) for check in rest[: pair not in distinct]]
    sure = (check for check in checked.values() if check.photo_id in supported)
    alike = Counter((check.individual_id, check.view) for check in sure)
    doubted += [
        ("unlike", check)
        for check in checked.values()
        if check.own_photo_id
        and check.other_score < KNOWN_SCORE
        and is_unlike(check)
        and not (check.vouched_for or check.photo_id in supported)
        and (check.added_later or alike[check.individual_id, check.view] > 1)
    ]
    doubts = filter(None, (_doubt(store, *doubt) for doubt in doubted))
    return sorted(doubts, key=lambda doubt: _KINDS.index(doubt.kind))


def is_unlike(check: Check) -> bool:
    return check.own_score < NEW_SCORE


def _doubt(store: Store, kind: Kind, check: Check) -> Doubt | None:
    unlike = kind == "unlike"
    photo = catalogue.get_photo(store, check.photo_id)
    other = catalogue.get_photo(
        store, (check.own_photo_id if unlike else check.other_photo_id) or 0
    )
    evidence = (check.own_score, 0) if unlike else (check.other_score, check.keypoints)
    return Doubt(kind, photo, other, *evidence) if photo and other else None
