"""The match stage on the queue: give each sighting its candidates."""

from collections import Counter
from collections.abc import Collection
from functools import partial

from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.describe.features import Features
from edge.intake.workspace import Workspace
from edge.match.linking import best_and_most_different
from edge.match.ranking import SHOWN, Candidate, MatchVerdict, unclaimed, verdict_of
from edge.store import individuals, poses, queue, sightings, staleness
from edge.store.sightings import Rival, Sighting, StoredMatch


class Identities:
    def __init__(self, workspace: Workspace, methods: Methods) -> None:
        self._store = store = workspace.store
        self._methods = methods
        self._known = KnownSeals(workspace, methods.models)
        self._features_of = partial(poses.features_of, store)
        self._strangers = methods.models.make_gallery(self._features_of, thorough=False)

    def same_fur(self, pose_id: int, other_id: int) -> bool:
        first, second = map(self._features_of, (pose_id, other_id))
        return bool(first and second and self._known.matcher.same_fur(first, second))

    def match(self) -> bool:
        """Returns False when no sighting was ready."""
        store, known, method_id = self._store, self._known, self._methods.describe
        sighting = sightings.get_sighting(store, staleness.next_stale(store, method_id) or 0)
        if sighting is None or queue.count_undescribed(store, method_id, "catalogue_photos"):
            return False
        known.refresh()
        declined = poses.reasons_declined(store, sighting.id)
        described = {pose: features for pose in declined if (features := self._features_of(pose))}
        chosen = best_and_most_different(described)
        queries = [described[pose] for pose in chosen]
        rivals = sightings.rivals_of(store, sighting.id, known.revision)
        claims = [(rival.individual_id, rival.score) for rival in rivals if rival.settled]

        named = unclaimed(known.matcher(queries, SHOWN + len(rivals)), claims)
        commonest = next(iter(dict(Counter(declined.values()).most_common(1))), None)
        verdict, reason = known.judge(named, sighting.view, None if queries else commonest)
        stranger = queries and verdict != MatchVerdict.LIKELY_KNOWN and sighting.review == "pending"
        alike = self._alike_strangers(queries, described, rivals) if stranger else []
        # Known seals come first, unless this is none of them and surely an earlier stranger.
        returning = (verdict, verdict_of(alike)) == (
            MatchVerdict.LIKELY_NEW,
            MatchVerdict.LIKELY_KNOWN,
        )
        shown = alike[:returning] if named else alike
        supports: list[tuple[Candidate, int | None, int | None]]
        supports = [(best, None, best.photo) for best in shown]
        supports += [(best, best.photo, None) for best in named]
        matches = [
            StoredMatch(
                best.individual, best.score, best.keypoints, chosen[best.query], photo, pose
            )
            for best, photo, pose in supports
        ]

        with store.writing():
            now = (
                sightings.get_sighting(store, sighting.id),
                poses.reasons_declined(store, sighting.id),
            )
            if now != (sighting, declined) or known.revision != staleness.catalogue_revision(store):
                return True  # someone changed it meanwhile
            group = self._group(sighting, alike) if stranger else None
            poses.mark_chosen(store, sighting.id, chosen)
            sighting.verdict, sighting.reason, sighting.provisional_id = verdict, reason, group
            sightings.save_matches(store, sighting, matches, self._methods.match, known.revision)
            for rival in rivals:
                if named and rival.individual_id == named[0].individual:
                    staleness.mark_stale(store, rival.id)
        return True

    def _alike_strangers(
        self, queries: list[Features], pose_ids: Collection[int], rivals: list[Rival]
    ) -> list[Candidate]:
        groups = sightings.strangers(self._store, self._methods.describe)
        self._strangers.sync(groups)
        beside = {rival.provisional_id for rival in rivals}
        left_out = {*pose_ids, *(pose for pose, group in groups.items() if group in beside)}
        return self._strangers(queries, SHOWN, left_out)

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
