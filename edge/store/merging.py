"""Copy rows from another data folder's database. What is here already stays as it is."""

import json
from collections.abc import Mapping
from functools import cache, partial

from edge.store import decisions, disagreements, proposals, refits, versions
from edge.store.database import Store
from edge.store.decisions import Anchor
from edge.store.individuals import Individual
from edge.store.photos import has_photo, set_run
from edge.store.records import LISTED, select
from edge.store.stations import spelling_of

_SEALS = """photos JOIN detections ON photo_id = photos.id AND label = 'seal'"""


class Merging:
    def __init__(self, ours: Store, theirs: Store) -> None:
        self._ours, self._theirs = ours, theirs
        self._spelling = cache(partial(spelling_of, ours))
        self._method = cache(self._find_method)

    def counterpart(self, theirs: Individual) -> int | None:
        """Our id for an individual that both machines already share."""
        uid = self._ours.meta(f"same_as:{theirs.uid}") or theirs.uid
        return next(
            iter(self._ours.column("SELECT id FROM individuals WHERE uid = ?", [uid])), None
        )

    def share_a_photo(self, their_id: int, our_id: int) -> bool:
        query = "SELECT sha256 FROM catalogue_photos WHERE individual_id = ? AND enrolled_as"
        theirs = set(self._theirs.column(query, [their_id]))
        return not theirs.isdisjoint(self._ours.column(query, [our_id]))

    def take_individual(self, theirs: Individual, our_id: int | None) -> int:
        """As `our_id`, or else as a new individual, with its encounters."""
        names = {"uid": theirs.uid, "first_name": theirs.first_name, "name": theirs.name}
        our_id = our_id or self._ours.insert("individuals", names)
        uid = self._ours.value("SELECT uid FROM individuals WHERE id = ?", [our_id])
        if uid != theirs.uid:
            self._ours.set_meta(f"same_as:{theirs.uid}", uid)
        query = "SELECT ?, taken_at, place, details FROM encounters WHERE individual_id = ?"
        for encounter in self._theirs.db.execute(query, [our_id, theirs.id]):
            self._ours.change("INSERT OR IGNORE INTO encounters VALUES (?, ?, ?, ?)", encounter)
        return our_id

    def take_decisions(self, our_ids: Mapping[int, int]) -> int:
        """A decision that was undone on either machine is undone."""
        undo = """UPDATE decisions SET undone_at = :undone_at, undone_by = :undone_by
            WHERE uid = :uid AND undone_at IS NULL"""
        anchored = f"{select(Anchor)} FROM anchors WHERE decision_id = ?"
        shared = json.dumps(self._theirs.column("SELECT uid FROM decisions"))
        only_here = self._ours.column(
            f"SELECT id FROM decisions WHERE uid NOT IN {LISTED}", [shared]
        )
        taken = []
        for row in self._theirs.rows("SELECT * FROM decisions ORDER BY ordered_at"):
            if self._ours.value("SELECT 1 FROM decisions WHERE uid = ?", [row["uid"]]):
                self._ours.change(undo, row)
                continue
            anchors = self._theirs.records(Anchor, anchored, [row["id"]])
            proposal = proposals.proposal_of(self._theirs, row.pop("id"))
            row |= {name: our_ids.get(row[name]) for name in ("individual_id", "into_id")}
            taken.append(self._ours.insert("decisions", row))
            decisions.add_anchors(self._ours, taken[-1], anchors)
            if proposal:
                proposal.candidate_id = our_ids.get(proposal.candidate_id or 0)
                proposal.method_id = self._method(proposal.method_id) or 0
                proposals.save_proposal(self._ours, taken[-1], proposal)
        # A merge passes on all decisions, so neither machine knew what only the other has.
        disagreements.add_independent(self._ours, only_here, taken)
        disagreements.copy_independent(self._ours, self._theirs)
        return len(taken)

    def take_corrected_photos(self) -> list[int]:
        """Which photos their corrections apply to. Returns our imports that have any of those."""
        theirs = "SELECT sha256, uid FROM corrected_photos JOIN decisions ON id = decision_id"
        ours = "INSERT OR IGNORE INTO corrected_photos SELECT ?, id FROM decisions WHERE uid = ?"
        self._ours.db.conn.executemany(ours, self._theirs.db.execute(theirs))
        versions.move_decisions_to_photos(self._ours)
        query = "SELECT DISTINCT import_id FROM corrected_photos CROSS JOIN photos USING (sha256)"
        return self._ours.column(query)

    def decided_checksums(self) -> list[str]:
        """With every photo that a dismissed stone may touch."""
        theirs = self._theirs.column("SELECT DISTINCT sha256 FROM anchors")
        checksums = [versions.photo_of(self._ours, sha256) or sha256 for sha256 in theirs]
        if self._theirs.value("SELECT 1 FROM decisions WHERE kind = 'stone'"):
            checksums += self._ours.column("SELECT sha256 FROM photos WHERE model_count > 0")
        return list(dict.fromkeys(checksums))

    def take_import(self, theirs: int, station: str | None) -> int:
        """It does not count as copied yet."""
        row = self._theirs.rows(
            """SELECT uid, source, kind, in_place, started_at, closed_at, station_declared,
            question, scenes_settled, withdrawn FROM imports WHERE id = ?""",
            [theirs],
        )[0]
        ours = self._ours.value("SELECT id FROM imports WHERE uid = ?", [row["uid"]])
        return int(ours or self._ours.insert("imports", row | {"station": station, "present": 0}))

    def take_photo(self, sha256: str, import_id: int, station: str | None) -> bool:
        """With what the model said of it. Its poses are linked into sightings again here."""
        row = self._theirs.row("SELECT * FROM photos WHERE sha256 = ?", [sha256])
        if row is None or has_photo(self._ours, sha256):
            return False
        del row["trusted_at"]  # it is worked out
        query = "SELECT * FROM detections WHERE photo_id = ? AND marked_by IS NULL"
        detections = self._theirs.rows(query, [row.pop("id")])
        if row["status"] == "done":
            row["seal_count"] = row["model_count"]
            row["status"] = "unusable" if row["model_count"] is None else "done"
        query = "SELECT station FROM imports WHERE id = ?"
        if row["station"] != self._theirs.value(query, [row["import_id"]]):
            station = row["station"] and self._spelling(
                row["station"]
            )  # its import was divided there
        row.update(import_id=import_id, station=station, method_id=self._method(row["method_id"]))
        photo_id = self._ours.insert("photos", row)
        set_run(self._ours, photo_id)
        for detection in detections:
            query = """SELECT method_id, thumbnail, declined, flaw, grade, body_view, fingerprint,
                features FROM poses WHERE id = ?"""
            pose = self._theirs.row(query, [their_id := detection.pop("id")])
            detection.update(photo_id=photo_id, pose_id=None)
            detection_id = self._ours.insert("detections", detection)
            if pose:
                pose.update(id=detection_id, method_id=self._method(pose["method_id"]))
                self._ours.insert("poses", pose)
                features = refits.features_of(self._theirs, [their_id]).get(their_id)
                refits.save_features(self._ours, {detection_id: features})
        return True

    def join_poses(self, sha256: str) -> None:
        """Once a whole run is here, give each seal of this photo the pose that it had there."""
        theirs = """SELECT there.sha256, best.frame, best.outline, ?1, seal.frame, seal.outline
            FROM photos JOIN detections AS seal ON seal.photo_id = photos.id
            JOIN detections AS best ON best.id = seal.pose_id
            JOIN photos AS there ON there.id = best.photo_id WHERE photos.sha256 = ?1"""
        seal = f"SELECT detections.id FROM {_SEALS} WHERE (sha256, frame, outline) = (?, ?, ?)"
        ours = f"""UPDATE detections SET pose_id = (SELECT id FROM poses WHERE id IN ({seal}))
            WHERE +pose_id IS NULL AND id IN ({seal})"""
        self._ours.db.conn.executemany(ours, self._theirs.db.execute(theirs, [sha256]))

    def enrolled_photos(self) -> list[tuple[int, str, int]]:
        """The id, checksum and individual of each, there."""
        query = "SELECT id, sha256, enrolled_as FROM catalogue_photos WHERE enrolled_as ORDER BY id"
        return self._theirs.db.execute(query).fetchall()

    def take_enrolled(self, their_photo_id: int, individual_id: int) -> bool:
        row = self._theirs.rows("SELECT * FROM catalogue_photos WHERE id = ?", [their_photo_id])[0]
        query = "SELECT 1 FROM catalogue_photos WHERE sha256 = ? AND enrolled_as = ?"
        if self._ours.value(query, [row["sha256"], individual_id]):
            return False
        query = "SELECT coalesce(same_as, id) FROM individuals WHERE id = ?"
        row.update(id=None, individual_id=self._ours.value(query, [individual_id]))
        row.update(enrolled_as=individual_id)
        return bool(self._ours.insert("catalogue_photos", row))

    def _find_method(self, their_id: int | None) -> int | None:
        if row := self._theirs.row("SELECT * FROM methods WHERE id = ?", [their_id]):
            return self._ours.method_id(row["stage"], row["model"], json.loads(row["settings"]))
        return None
