"""Copy rows from another data folder's database. What is here already stays as it is."""

import json
from collections.abc import Mapping
from functools import cache

from edge.store import decisions
from edge.store.database import Row, Store
from edge.store.photos import set_run
from edge.text import name_key


class Merging:
    def __init__(self, ours: Store, theirs: Store) -> None:
        self._ours, self._theirs = ours, theirs
        self._method = cache(self._find_method)

    def individuals(self) -> list[Row]:
        """Theirs, each with `ours`, the same one here, and `namesake`, one of that name here."""
        rows = self._theirs.rows("SELECT * FROM individuals WHERE provisional = 0 ORDER BY id")
        for row in rows:
            uid = self._ours.meta(f"same_as:{row['uid']}") or row["uid"]
            row["ours"] = self._ours.value("SELECT id FROM individuals WHERE uid = ?", [uid])
            row["namesake"] = self._ours.value(
                "SELECT id FROM individuals WHERE name_key = ?", [row["name_key"]]
            )
        return rows

    def share_a_photo(self, theirs: int, ours: int) -> bool:
        query = "SELECT sha256 FROM catalogue_photos WHERE individual_id = ? AND enrolled_as"
        return bool(
            set(self._theirs.column(query, [theirs])) & set(self._ours.column(query, [ours]))
        )

    def take_individual(self, row: Row, ours: int | None) -> int:
        """As `ours`; or else as a new one."""
        store = self._ours
        if ours is None:
            own = {
                key: row[key]
                for key in ("uid", "first_name", "name", "enrolled", "aliases", "sex", "birth_year")
            }
            ours = store.insert("individuals", own)
        known = store.rows("SELECT uid, aliases FROM individuals WHERE id = ?", [ours])[0]
        if known["uid"] != row["uid"]:
            store.set_meta(f"same_as:{row['uid']}", known["uid"])
        aliases = {
            name_key(one): one
            for one in (*json.loads(row["aliases"]), *json.loads(known["aliases"]))
        }
        store.change(
            """UPDATE individuals SET sex = coalesce(sex, ?), birth_year = coalesce(birth_year, ?),
            enrolled = max(enrolled, ?), aliases = ? WHERE id = ?""",
            [
                row["sex"],
                row["birth_year"],
                row["enrolled"],
                json.dumps(sorted(aliases.values()), ensure_ascii=False),
                ours,
            ],
        )
        for one in self._theirs.rows(
            "SELECT taken_at, place FROM encounters WHERE individual_id = ?", [row["id"]]
        ):
            store.change("INSERT OR IGNORE INTO encounters VALUES (?, ?, ?)", [ours, *one.values()])
        return ours

    def rename(self, individual: int, old: str, new: str) -> None:
        summary = f"{old} from another machine is renamed {new}"
        decisions.add_decision(
            self._ours, "rename", "edge merge", summary, individual_id=individual, value=new
        )

    def take_decisions(self, individuals: Mapping[int, int]) -> int:
        """One that was undone on either machine is undone."""
        taken = 0
        for row in self._theirs.rows("SELECT * FROM decisions ORDER BY ordered_at"):
            regions = self._theirs.rows(
                "SELECT * FROM regions WHERE decision_id = ?", [row.pop("id")]
            )
            if self._ours.value("SELECT 1 FROM decisions WHERE uid = ?", [row["uid"]]):
                self._ours.change(
                    "UPDATE decisions SET undone_at = :undone_at, undone_by = :undone_by WHERE uid"
                    " = :uid AND undone_at IS NULL",
                    row,
                )
                continue
            row |= {name: individuals.get(row[name]) for name in ("individual_id", "into_id")}
            decisions.add_regions(self._ours, self._ours.insert("decisions", row), regions)
            taken += 1
        return taken

    def decided_files(self) -> list[str]:
        """With every photo that a dismissed stone may touch."""
        stones = self._theirs.value("SELECT 1 FROM decisions WHERE kind = 'stone'")
        touched = (
            self._ours.column("SELECT sha256 FROM photos WHERE model_count > 0") if stones else []
        )
        return [*self._theirs.column("SELECT DISTINCT sha256 FROM regions"), *touched]

    def take_import(self, theirs: int, station: str | None) -> int:
        """It does not count as copied yet."""
        row = self._theirs.rows(
            "SELECT uid, source, kind, in_place, started_at FROM imports WHERE id = ?", [theirs]
        )[0]
        ours = self._ours.value("SELECT id FROM imports WHERE uid = ?", [row["uid"]])
        return int(ours or self._ours.insert("imports", row | {"station": station, "present": 0}))

    def take_photo(self, sha256: str, source: int) -> bool:
        """With its results. Its poses are linked into sightings again here."""
        row = self._theirs.row("SELECT * FROM photos WHERE sha256 = ?", [sha256])
        if row is None or self._ours.value("SELECT 1 FROM photos WHERE sha256 = ?", [sha256]):
            return False
        detections = self._theirs.rows(
            "SELECT * FROM detections WHERE photo_id = ? AND marked_by IS NULL", [row.pop("id")]
        )
        station = self._ours.value("SELECT station FROM imports WHERE id = ?", [source])
        status = (
            "unusable" if row["status"] == "done" and row["model_count"] is None else row["status"]
        )
        row |= {
            "import_id": source,
            "station": station,
            "method_id": self._method(row["method_id"]),
        }
        photo = self._ours.insert(
            "photos",
            row
            | {
                "status": status,
                "seal_count": row["model_count"] if status == "done" else None,
            },
        )
        set_run(self._ours, photo)
        for detection in detections:
            pose = self._theirs.row(
                "SELECT method_id, look, declined, features FROM poses WHERE id = ?",
                [detection.pop("id")],
            )
            number = self._ours.insert(
                "detections", detection | {"photo_id": photo, "pose_id": None}
            )
            if pose:
                self._ours.insert(
                    "poses", pose | {"id": number, "method_id": self._method(pose["method_id"])}
                )
        return True

    def join_poses(self, sha256: str) -> None:
        """Once a whole run is here, give each seal of this photo the pose that it had there."""
        seals = """SELECT detections.id, frame, outline, pose_id FROM photos JOIN detections
        ON photo_id = photos.id
            WHERE sha256 = ? AND label = 'seal'"""
        ours = {
            (one["frame"], one["outline"]): one["id"]
            for one in self._ours.rows(f"{seals} AND pose_id IS NULL", [sha256])
        }
        for seal in self._theirs.rows(seals, [sha256]) if ours else ():
            best = self._theirs.row(
                "SELECT sha256, frame, outline FROM detections JOIN photos ON photos.id = photo_id"
                " WHERE detections.id = ?",
                [seal["pose_id"]],
            )
            self._ours.change(
                """UPDATE detections SET pose_id = (SELECT poses.id FROM photos JOIN detections
                ON photo_id = photos.id
                JOIN poses ON poses.id = detections.id WHERE (sha256, frame, outline) = (?, ?, ?))
                WHERE id = ?""",
                [
                    *(best or {"sha256": 0, "frame": 0, "outline": 0}).values(),
                    ours.get((seal["frame"], seal["outline"])),
                ],
            )

    def enrolled_photos(self) -> list[Row]:
        return self._theirs.rows("SELECT * FROM catalogue_photos WHERE enrolled_as ORDER BY id")

    def take_enrolled(self, row: Row, individual: int) -> bool:
        if self._ours.value(
            "SELECT 1 FROM catalogue_photos WHERE sha256 = ? AND enrolled_as = ?",
            [row["sha256"], individual],
        ):
            return False
        owner = self._ours.value(
            "SELECT coalesce(same_as, id) FROM individuals WHERE id = ?", [individual]
        )
        own = {
            "id": None,
            "individual_id": owner,
            "enrolled_as": individual,
            "method_id": self._method(row["method_id"]),
        }
        return bool(self._ours.insert("catalogue_photos", row | own))

    def _find_method(self, theirs: int | None) -> int | None:
        row = self._theirs.row("SELECT * FROM methods WHERE id = ?", [theirs])
        return (
            self._ours.method_id(row["stage"], row["model"], json.loads(row["settings"]))
            if row
            else None
        )
