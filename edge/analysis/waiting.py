"""The sightings that wait for a decision, kept ready to be searched by their fur."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.describe.features import Features
from edge.match.gallery import Gallery
from edge.match.ranking import SHOWN, Candidate
from edge.store import descriptions, sightings, staleness
from edge.store.database import Store
from edge.store.descriptions import Searchable
from edge.vocabulary import VIEWS

# So few are all matched again, as soon as finding out which ones to match.
_FEW, _FEW_FOR_A_PHOTO = 16, 2
_PHOTOS_A_STEP = 10


class WaitingSightings:
    """Only the process that works through the queue changes their groups, so it reads them once
    and then keeps up with each sighting that it matches."""

    def __init__(self, store: Store, methods: Methods, known: KnownSeals) -> None:
        self._store, self._methods, self._known = store, methods, known

    @cached_property
    def _gallery(self) -> Gallery:
        store, models = self._store, self._methods.models
        load = partial(descriptions.of_pose, store, self._methods.describe)
        gallery = models.make_gallery(load, models.index_file(store.folder, "waiting"), True)
        gallery.sync(*self._poses(None))
        return gallery

    def follow(self, pose_ids: Collection[int]) -> None:
        """Take note of what has become of these poses."""
        groups, fingerprints = self._poses(pose_ids)
        self._gallery.update(groups, fingerprints, set(pose_ids) - groups.keys())

    def save(self) -> None:
        if "_gallery" in vars(self):
            self._gallery.save()

    def alike_strangers(
        self, queries: Sequence[Features], pose_ids: Collection[int], beside: Collection[int | None]
    ) -> list[Candidate]:
        """Provisional individuals, but for those `beside` the seal in a frame."""
        candidates = self._gallery(queries, SHOWN + len(beside), pose_ids)
        groups = (alike for alike in candidates if alike.individual > 0)
        return [alike for alike in groups if alike.individual not in beside][:SHOWN]

    def still_stand(self, candidates: Sequence[Candidate]) -> bool:
        """Their poses may have been decided on or analysed again. If so, that is noted."""
        groups = {candidate.photo: candidate.individual for candidate in candidates}
        now = self._poses(groups).individuals
        if now != groups:
            self.follow(groups)
        return now == groups

    def announce(self) -> bool:
        """Mark as stale the sightings that the catalogue's changes affect. Returns False when
        there were none to tell of."""
        store, known, methods = self._store, self._known, self._methods
        if staleness.is_announced(store):
            return False
        photo_ids = staleness.unannounced(store, methods.describe)
        if staleness.catalogue_revision(store) != known.revision:
            return True  # some of these photos may be newer than the matcher
        few, done = _FEW + _FEW_FOR_A_PHOTO * len(photo_ids), True
        affected = staleness.outdated(store, methods.match, known.revision, few + 1)
        if len(affected) > few:
            done, photo_ids = len(photo_ids) <= _PHOTOS_A_STEP, photo_ids[:_PHOTOS_A_STEP]
            pose_ids = set[int]()
            for photo_id in photo_ids:
                pose_ids.update(self._resembling(photo_id, pose_ids))
            affected = staleness.outdated_with(store, methods.match, known.revision, pose_ids)
        with store.writing():
            for sighting_id in affected:
                staleness.mark_stale(store, sighting_id)
            staleness.mark_announced(store, methods.describe, photo_ids)
            if done:
                sightings.restate_new(store, {view: known.reasons.lacking(view) for view in VIEWS})
                store.set_meta("announced_revision", known.revision)
        return True

    def _resembling(self, photo_id: int, already_found: Collection[int]) -> list[int]:
        """Poses that are likely known as that photo's individual have nothing to gain from it."""
        if not (features := self._known.features_of(photo_id)):
            return []
        groups, individual_id = self._gallery.individuals, self._known.matcher.individuals[photo_id]
        return self._gallery.resembling(
            features, lambda pose: groups[pose] != -individual_id and pose not in already_found
        )

    def _poses(self, among: Collection[int] | None) -> Searchable:
        return descriptions.waiting_poses(self._store, self._methods.describe, among)
