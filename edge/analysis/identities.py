"""The match stage on the queue: link poses into sightings, and give each sighting candidates."""

from collections import Counter
from functools import partial

from edge.analysis.known import KnownSeals
from edge.analysis.methods import Methods
from edge.describe.features import Features
from edge.match.linking import best_and_most_different, sighting_for
from edge.match.ranking import CANNOT_TELL, LIKELY_KNOWN, LIKELY_NEW, SHOWN, Candidate, verdict_of
from edge.store import poses, queue, sightings, spots
from edge.store.database import Row, Store
from edge.store.stations import Stations

_LINKS_A_STEP = 12


class Identities:
    def __init__(self, store: Store, methods: Methods) -> None:
        self._store = store
        self._methods = methods
        self._known = KnownSeals(store, methods)
        self._strangers = methods.models.make_gallery(
            partial(poses.features_of, store), thorough=False
        )

    def link(self) -> bool:
        """Returns False when no pose was ready."""
        store = self._store
        ready = poses.ready_to_link(store, self._methods.describe, _LINKS_A_STEP)
        if not ready:
            return False
        with store.writing():
            stations = Stations(store)
            for pose in ready:
                near = {one.pose: one for one in poses.appearances_near(store, pose)}
                if new := near.pop(pose["id"], None):
                    found = (
                        None
                        if pose["grouping"]
                        else sighting_for(new, list(near.values()), self._same_fur)
                    )
                    poses.link(
                        store,
                        new.pose,
                        found or poses.sighting_from(store, pose["grouping"] or pose["anchor"]),
                    )
                    spots.note_spot(store, stations, new.pose)
        return True

    def match(self) -> bool:
        """Returns False when no sighting was ready."""
        store, method = self._store, self._methods.describe
        sighting = sightings.next_stale(store, method, store.meta("catalogue_revision"))
        if sighting is None or queue.count_undescribed(store, method, "catalogue_photos"):
            return False
        self._known.refresh()
        own = poses.poses_of(store, sighting["id"])
        described = {
            one["id"]: found for one in own if (found := poses.features_of(store, one["id"]))
        }
        chosen = [
            list(described)[place] for place in best_and_most_different(list(described.values()))
        ]
        queries = [described[pose] for pose in chosen]
        rivals = sightings.rivals_of(store, sighting["id"])

        named = self._unclaimed(self._known.matcher(queries, SHOWN + len(rivals)), rivals)
        verdict, reason = self._known.judge(named, sighting["view"])
        if not queries:
            reasons = Counter(one["declined"] for one in own)
            verdict, reason = CANNOT_TELL, max(reasons, key=reasons.__getitem__, default=None)
        stranger = bool(queries) and verdict != LIKELY_KNOWN and sighting["review"] == "pending"
        alike = self._alike_strangers(queries, list(described), rivals) if stranger else []
        # Known seals come first, unless this is none of them and surely an earlier stranger.
        shown = (
            alike
            if not named
            else alike[:1]
            if (verdict, verdict_of(alike)) == (LIKELY_NEW, LIKELY_KNOWN)
            else []
        )
        matches = [_row(one, chosen, "other_pose_id") for one in shown]
        matches += [_row(one, chosen, "catalogue_photo_id") for one in named]

        with store.writing():
            now = poses.poses_of(store, sighting["id"]), sightings.review_of(store, sighting["id"])
            if now != (own, sighting["review"]) or self._known.revision != store.meta(
                "catalogue_revision"
            ):
                return True  # someone changed it meanwhile
            outcome = {"verdict": verdict, "reason": reason, "method_id": self._methods.match}
            group = self._group(sighting, alike) if stranger else None
            poses.mark_chosen(store, sighting["id"], chosen)
            outcome |= {"provisional_id": group, "matched_revision": self._known.revision}
            sightings.save_matches(store, sighting["id"], outcome, matches)
            for rival in rivals:
                if named and rival["individual_id"] == named[0].individual:
                    sightings.mark_stale(store, rival["id"])
        return True

    def _same_fur(self, one: int, other: int) -> bool:
        first, second = (poses.features_of(self._store, pose) for pose in (one, other))
        return bool(first and second and self._known.matcher.same_fur(first, second))

    def _unclaimed(self, candidates: list[Candidate], rivals: list[Row]) -> list[Candidate]:
        """Two seals in one frame are two individuals. The better match keeps the name."""
        current = [
            one
            for one in rivals
            if one["confirmed"] or one["matched_revision"] == self._known.revision
        ]
        return [
            one
            for one in candidates
            if not any(
                rival["individual_id"] == one.individual and rival["score"] >= one.score
                for rival in current
            )
        ][:SHOWN]

    def _alike_strangers(
        self, queries: list[Features], own: list[int], rivals: list[Row]
    ) -> list[Candidate]:
        groups = sightings.strangers(self._store, self._methods.describe)
        self._strangers.sync(groups)
        beside = {one["provisional_id"] for one in rivals}
        left_out = {*own, *(pose for pose, group in groups.items() if group in beside)}
        return self._strangers(queries, SHOWN, left_out)

    def _group(self, sighting: Row, alike: list[Candidate]) -> int:
        """A sighting that has company stays with it, so that groups cannot keep swapping."""
        present = sighting["provisional_id"]
        if present and len(sightings.members_of(self._store, present)) > 1:
            return int(present)
        if verdict_of(alike) != LIKELY_KNOWN:
            return int(present or sightings.provisional_for(self._store, sighting["uid"]))
        if len(members := sightings.members_of(self._store, alike[0].individual)) == 1:
            sightings.mark_stale(self._store, members[0])
        return alike[0].individual


def _row(candidate: Candidate, chosen: list[int], support: str) -> Row:
    return {
        "individual_id": candidate.individual,
        support: candidate.photo,
        "pose_id": chosen[candidate.query],
        "score": candidate.score,
        "spots": candidate.spots,
    }
