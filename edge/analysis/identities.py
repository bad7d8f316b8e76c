"""The match stage on the queue: give each sighting its grade, view and candidates."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.analysis.waiting import WaitingSightings
from edge.describe.quality import quality_of
from edge.intake.workspace import Workspace
from edge.match.linking import best_and_most_different
from edge.match.ranking import SHOWN, Candidate, MatchVerdict, unclaimed, verdict_of
from edge.store import catalogue, descriptions, individuals, poses, sightings, staleness
from edge.store.poses import GradedPose
from edge.store.sightings import Sighting, StoredMatch


class Identities:
    def __init__(self, workspace: Workspace, methods: Methods) -> None:
        self._store = store = workspace.store
        self._methods = methods
        self._known = KnownSeals(workspace, methods.models)
        self._waiting = WaitingSightings(store, methods, self._known)
        self._features_of = partial(descriptions.of_pose, store, methods.describe)
        self._untidy = False

    def same_fur(self, pose_id: int, other_id: int) -> bool:
        first, second = map(self._features_of, (pose_id, other_id))
        return bool(first and second and self._known.matcher.same_fur(first, second))

    def match(self) -> bool:
        """Returns False when there was nothing to do."""
        store = self._store
        if not staleness.count_stale(store):
            return False
        if descriptions.lacking_in_catalogue(store, self._methods.describe):
            return False
        self._known.refresh()
        if not self._waiting.announce():
            if not (sighting := sightings.get_sighting(store, staleness.next_stale(store) or 0)):
                return False
            self._match(sighting)
        self._untidy = True
        return True

    def tidy(self) -> None:
        """For when the queue is empty."""
        if self._untidy:
            self._untidy = False
            descriptions.drop_spare(self._store)
            self._waiting.save()

    def _match(self, before: Sighting) -> None:
        store, known = self._store, self._known
        graded = poses.graded(store, before.id)
        standing = [pose.id for pose in graded if pose.chosen or pose.fingerprint is not None]
        usable = {pose.id: pose.grade or 0 for pose in graded if not pose.declined}
        if not descriptions.require(store, self._methods.describe, standing or usable):
            return
        described = {pose: features for pose in usable if (features := self._features_of(pose))}
        chosen = best_and_most_different(described, usable)
        queries = [described[pose] for pose in chosen]
        rivals = sightings.rivals_of(store, before.id) if queries else []
        claims = [(rival.individual_id, rival.score) for rival in rivals if rival.settled]
        own_frames = catalogue.frames_of_sighting(store, before.id)
        named = unclaimed(known.matcher(queries, SHOWN + len(rivals), own_frames), claims)

        limits, pose_ids = known.limits(), {pose.id for pose in graded}
        sighting = self._judged(before, graded, named)
        stranger = bool(queries) and sighting.review == "pending"
        stranger &= sighting.verdict != MatchVerdict.LIKELY_KNOWN
        beside = {rival.provisional_id for rival in rivals}
        alike = self._waiting.alike_strangers(queries, pose_ids, beside) if stranger else []
        with store.writing():
            now = sightings.get_sighting(store, before.id), poses.graded(store, before.id)
            if now != (before, graded) or known.revision != staleness.catalogue_revision(store):
                return  # someone changed it meanwhile
            if limits != known.limits() or not self._waiting.still_stand(alike):
                return
            sighting.provisional_id = self._group(sighting, alike) if stranger else None
            poses.mark_chosen(store, sighting.id, chosen)
            matches = _matches(named, alike, chosen)
            sightings.save_matches(store, sighting, matches, self._methods.match, known.revision)
            for rival in rivals:
                if named and rival.individual_id == named[0].individual:
                    staleness.mark_stale(store, rival.id)
            if before.provisional_id and sighting.provisional_id != before.provisional_id:
                for member in sightings.proposed_as(store, before.provisional_id, pose_ids):
                    staleness.mark_stale(store, member)
        if standing or chosen:
            self._waiting.follow(pose_ids)

    def _judged(
        self, sighting: Sighting, graded: Collection[GradedPose], named: list[Candidate]
    ) -> Sighting:
        """A sighting is as identifiable as its best pose."""
        best = max(graded, key=lambda pose: (not pose.declined, pose.grade or 0))
        sides = {pose.body_view for pose in graded if pose is best or not pose.flaw} - {"unknown"}
        # A seal that has turned round shows no one side.
        view = self._known.view_of(named, best.body_view) if len(sides) < 2 else "unknown"
        shown = view if sighting.view == "unknown" else sighting.view
        verdict, reason = self._known.judge(named, shown, best.grade, best.flaw)
        quality = None if best.grade is None else quality_of(best.grade)
        graded_as = replace(sighting, grade=best.grade, quality=quality, proposed_view=view)
        return replace(graded_as, verdict=verdict, reason=reason)

    def _group(self, sighting: Sighting, alike: list[Candidate]) -> int:
        """A sighting that has company stays with it, so that groups cannot keep swapping."""
        present = sighting.provisional_id
        if present and len(sightings.members_of(self._store, present)) > 1:
            return present
        if verdict_of(alike) != MatchVerdict.LIKELY_KNOWN:
            return present or self._new_group(sighting.uid)
        if len(members := sightings.members_of(self._store, alike[0].individual)) == 1:
            staleness.mark_stale(self._store, members[0])
        return alike[0].individual

    def _new_group(self, uid: str) -> int:
        """Named after its first sighting, so that two machines never give one name to two seals."""
        for digits in range(6, len(uid)):
            holder = individuals.called(self._store, name := f"new-{uid[:digits]}")
            if holder is None or holder.uid == uid:
                break
        return (holder or individuals.insert_individual(self._store, name, uid)).id


def _matches(
    named: list[Candidate], alike: list[Candidate], chosen: list[int]
) -> list[StoredMatch]:
    """Known seals come first, unless this is none of them and surely an earlier stranger."""
    verdicts = verdict_of(named), verdict_of(alike)
    returning = verdicts == (MatchVerdict.LIKELY_NEW, MatchVerdict.LIKELY_KNOWN)
    supports: list[tuple[Candidate, int | None, int | None]]
    supports = [(best, None, best.photo) for best in (alike[:returning] if named else alike)]
    supports += [(best, best.photo, None) for best in named]
    return [
        StoredMatch(best.individual, best.score, best.keypoints, chosen[best.query], photo, pose)
        for best, photo, pose in supports
    ]
