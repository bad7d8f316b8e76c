"""Work out what people's decisions mean for today's detections, counts and catalogue."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, permutations
from typing import TypeVar

from edge.analysis.refitted import Refits
from edge.analysis.static_objects import shows, stones_in_force
from edge.review.agreement import Agreement
from edge.review.counts import Outline, count_of
from edge.review.exemplars import choose_exemplars
from edge.segment.detection import Detection, box_overlap
from edge.store import catalogue, decisions, detections, photos, poses, refits, sightings
from edge.store.catalogue import CataloguePhoto
from edge.store.database import Store
from edge.store.decisions import AnchoredDecision
from edge.store.detections import EffectiveDecision, StoredDetection
from edge.store.disagreements import are_independent, save_disagreements
from edge.store.photos import Photo
from edge.store.records import Outlined
from edge.store.static_objects import DismissedStone
from edge.store.stations import Stations
from edge.vocabulary import NOT_A_SEAL, SEAL

Seal = TypeVar("Seal", bound=Outlined)
_REVIEWS = {
    "identity": "confirmed",
    "cannot tell": "cannot tell",
    NOT_A_SEAL: NOT_A_SEAL,
    "stone": NOT_A_SEAL,
}
_VOUCHING = ("identity", "cannot tell", "missed")  # each says that a seal is there
_ON_STANDING = (*_REVIEWS, "missed")
_ON_WHOLE_PHOTO = ("count", "person", "check")
_SAME_SEAL = 0.5  # overlap of boxes
REDRAWN = "redrawn"  # the value of a missed seal that is drawn over a dismissed outline


def apply_decisions(store: Store, checksums: Iterable[str]) -> None:
    """To the photos and catalogue photos with these checksums."""
    with store.writing():
        stations, stones, learned = Stations(store), defaultdict(list), Refits(store)
        for stone in stones_in_force(store):
            stones[stations.deployment_key(stone)].append(stone)
        is_spared = cache(partial(is_spared_by_refits, store))
        touched: set[int | None] = set()
        named: set[int | None] = set()
        for sha256 in checksums:
            made, photo = decisions.on_photo(store, sha256), photos.find_photo(store, sha256)
            agreement = Agreement(store)
            if photo and (photo.analysed or photo.model_count):
                before = _seals_in(store, photo)
                touched.update(seal.sighting_id for seal in before)
                seals = _with_marked_seals(store, photo, before, made)
                its_stones = stones[stations.deployment_key(photo)]
                _apply_to_photo(agreement, photo, seals, made, its_stones, learned, is_spared)
            named |= _apply_to_catalogue(agreement, sha256, made, photo is not None)
            save_disagreements(store, sha256, agreement.disputed)
        sightings.sum_up(store, touched)
        choose_exemplars(store, filter(None, named))


def _apply_to_photo(
    agreement: Agreement,
    photo: Photo,
    seals: list[StoredDetection],
    made: list[AnchoredDecision],
    stones: list[DismissedStone],
    learned: Refits,
    is_spared: Callable[[int], bool],
) -> None:
    store, attached = agreement.store, _attached(made, seals)
    added_up = [_add_up(agreement, on_seal) for on_seal in attached]
    _dispute_shared_names(agreement, seals, added_up)
    corrections = {said.decision_id: int(said.value) for said in made if said.kind == "count"}
    typed = agreement.holding(corrections) or 0
    order = [said.decision_id for said in made]
    earlier = order[: order.index(typed)] if typed else []
    refit, measured = learned.in_use, learned.measured_on.get(photo.import_id)
    pose_ids, outlines = [seal.pose_id for seal in seals], []
    dismissed = learned.dismissed_among(refit, pose_ids)
    doubted = learned.dismissed_among(measured, pose_ids)
    for seal, on_seal, effective in zip(seals, attached, added_up, strict=True):
        stood = _stood(on_seal, earlier)
        effective.doubted_by = measured.id if measured and seal.pose_id in doubted else None
        if all(decision.kind in ("view", "grouping", "note") for decision in on_seal) and (
            stone := next((stone for stone in stones if shows(seal, stone)), None)
        ):
            effective.decision_id, effective.review = stone.decision_id, NOT_A_SEAL
            stood = stone.decision_id > typed
        # Where a person has counted seals, any of the outlines may be one of those.
        elif (refit and seal.pose_id in dismissed) and not (
            on_seal or corrections.get(typed) or is_spared(seal.pose_id)
        ):
            effective.refit_id, effective.review, stood = refit.id, NOT_A_SEAL, False
        detections.save_effective(store, seal.id, effective)
        review = effective.review
        outlines.append(Outline(seal.frame, stood, review != NOT_A_SEAL, review == "confirmed"))

    count = count_of(outlines, corrections.get(typed))
    if count is None and photo.model_count is not None:
        count = 0
    if count != photo.seal_count and photo.analysed:
        photos.set_count(store, photo.id, count)


def is_spared_by_refits(store: Store, pose_id: int) -> bool:
    """A refit leaves a whole pose alone if, in any of its frames, a person has vouched for it or
    has taken back its dismissal, which the refit may have learned."""
    for sha256, made in groupby(refits.decisions_near(store, pose_id), lambda said: said.sha256):
        seals = [seal for seal in detections.in_photo(store, sha256) if seal.label == SEAL]
        by_model = [seal for seal in seals if not seal.marked_by]
        on_pose = [
            said for said in made if (seal := seal_at(said, by_model)) and seal.pose_id == pose_id
        ]
        if in_force := [said for said in on_pose if not said.undone]:
            if in_force[-1].kind in _VOUCHING:
                return True
        elif any(said.kind not in _VOUCHING for said in on_pose):
            return True
    return False


def _stood(on_seal: list[AnchoredDecision], earlier: list[int]) -> bool:
    """Whether its outline was there, and not dismissed, after the `earlier` decisions alone."""
    kinds = [(said.kind, said.decision_id) for said in on_seal if said.kind in _ON_STANDING]
    if then := [kind for kind, decision_id in kinds if decision_id in earlier]:
        return then[-1] in _VOUCHING
    return not kinds or kinds[0][0] != "missed"


def _add_up(agreement: Agreement, on_seal: list[AnchoredDecision]) -> EffectiveDecision:
    effective = EffectiveDecision()
    reviews = {
        said.decision_id: (_REVIEWS.get(said.kind), said.individual_id)
        for said in on_seal
        if said.kind in _ON_STANDING
    }
    # Marking a missed seal contradicts a dismissal, and nothing else.
    without_marks = {key: outcome for key, outcome in reviews.items() if outcome[0]}
    dismissed = any(
        reviews[key][0] == NOT_A_SEAL for key in agreement.standing(list(without_marks))
    )
    if holding := agreement.holding(reviews if dismissed else without_marks):
        effective.decision_id, (effective.review, effective.individual_id) = (
            holding,
            reviews[holding],
        )
    views = {said.decision_id: str(said.value) for said in on_seal if said.kind == "view"}
    implied = (str(said.value) for said in on_seal if said.kind == "identity" and said.value)
    effective.view = views.get(agreement.holding(views) or 0) if views else next(implied, None)
    for said in on_seal:
        if said.kind == "grouping":
            effective.grouping = f"{said.uid}/{said.part}"
    return effective


def _dispute_shared_names(
    agreement: Agreement, seals: list[StoredDetection], added_up: list[EffectiveDecision]
) -> None:
    """Two machines may each have given one name to another seal of the same frame."""
    named = [
        ((seal.frame, effective.individual_id), effective.decision_id or 0, effective)
        for seal, effective in zip(seals, added_up, strict=True)
        if effective.individual_id
    ]
    for (name, decision_id, effective), (other_name, other_id, _) in permutations(named, 2):
        if name == other_name and are_independent(agreement.store, decision_id, other_id):
            agreement.disputed.add((decision_id, other_id))
            effective.decision_id = effective.review = effective.individual_id = None


def _seals_in(store: Store, photo: Photo) -> list[StoredDetection]:
    return [found for found in detections.in_photo(store, photo.sha256) if found.label == SEAL]


def _with_marked_seals(
    store: Store, photo: Photo, seals: list[StoredDetection], made: list[AnchoredDecision]
) -> list[StoredDetection]:
    """A seal that a person vouched for keeps a detection, even if the model does not find it."""
    kept: list[Outlined] = [seal for seal in seals if not seal.marked_by]
    marked = [seal for seal in seals if seal.marked_by]
    found_by_model = len(kept)
    for decision in made:
        redrawn = (decision.kind, decision.value) == ("missed", REDRAWN)
        if decision.kind not in _VOUCHING or (not redrawn and seal_at(decision, kept)):
            continue
        drawn_then = [seal for seal in marked if seal.marked_by == decision.decision_id]
        if seal := seal_at(decision, drawn_then if redrawn else marked):
            marked.remove(seal)
        else:
            drawn = Detection(SEAL, 1, decision.points)
            detections.add_detection(store, photo.id, decision.frame, drawn, decision.decision_id)
            poses.adopt_orphans(store, photo.id)
        kept.append(seal or decision)
    detections.delete_detections(store, [seal.id for seal in marked])
    return _seals_in(store, photo) if marked or len(kept) > found_by_model else seals


def _apply_to_catalogue(
    agreement: Agreement, sha256: str, made: list[AnchoredDecision], has_photo: bool
) -> set[int | None]:
    """A confirmed sighting's best frames can be in the catalogue for as long as it stays confirmed.
    Returns the individuals that this file has, or had, such frames of."""
    store = agreement.store
    seals = list[Outlined](held := catalogue.from_file(store, sha256))
    named: set[int | None] = {photo.individual_id for photo in held}
    for decision in made if has_photo else ():
        if decision.kind == "identity" and decision.exemplar and not seal_at(decision, seals):
            seals.append(decision)
    for seal, on_seal in zip(seals, _attached(made, seals), strict=True):
        effective = _add_up(agreement, on_seal)
        individual_id, view = effective.individual_id, effective.view or "unknown"
        named.add(individual_id)
        if not isinstance(seal, CataloguePhoto):
            if individual_id:
                catalogue.add_exemplar(store, individual_id, seal, view)
        elif seal.enrolled_as:
            individual_id, view = individual_id or seal.enrolled_as, effective.view or seal.view
            catalogue.update_photo(store, replace(seal, individual_id=individual_id, view=view))
        elif individual_id and any(decision.exemplar for decision in on_seal):
            catalogue.update_photo(store, replace(seal, individual_id=individual_id, view=view))
        else:
            catalogue.delete_photo(store, seal.id)
    return named


def _attached(made: list[AnchoredDecision], seals: Sequence[Seal]) -> list[list[AnchoredDecision]]:
    """For each seal, the decisions that are anchored on it. A redrawn outline takes over its place
    from then on."""
    redrawn = {decision.decision_id for decision in made if decision.value == REDRAWN}
    drawn_by = {seal.marked_by: seal for seal in seals if isinstance(seal, StoredDetection)}
    later: dict[int | None, Outlined] = {key: drawn_by[key] for key in redrawn & drawn_by.keys()}
    places = []
    for decision in made:
        later.pop(decision.decision_id, None)
        there = [seal for seal in seals if seal not in later.values()]
        if decision.kind not in _ON_WHOLE_PHOTO:
            places.append((seal_at(decision, there), decision))
    return [[decision for place, decision in places if place is seal] for seal in seals]


def seal_at(anchor: Outlined, seals: Sequence[Seal]) -> Seal | None:
    def likeness(seal: Seal) -> tuple[float, bool]:
        return box_overlap(anchor.box, seal.box), anchor.outline == seal.outline

    best = max((seal for seal in seals if seal.frame == anchor.frame), key=likeness, default=None)
    return best if best and likeness(best)[0] >= _SAME_SEAL else None
