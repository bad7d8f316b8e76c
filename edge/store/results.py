"""What the segmenter said about each photo."""

from collections.abc import Sequence

from edge.segment.runs import Finding, Segmented
from edge.store import rulings
from edge.store.database import Row, Store
from edge.store.shapes import shape_columns
from edge.store.sightings import sightings_in, sum_up

_MOST_CRASHES = 2


def save_run(
    store: Store, photos: Sequence[Row], results: Sequence[Segmented], methods: Sequence[int]
) -> None:
    """A detection that comes out the same again keeps its id, and so its descriptors."""
    with store.writing():
        touched = sightings_in(store, [photo["id"] for photo in photos])
        ids = [
            _save_photo(store, photo["id"], result, method)
            for photo, result, method in zip(photos, results, methods, strict=True)
        ]
        poses = {
            number: (
                ids[one.pose[0]][one.pose[1]]
                if one.pose and ids[one.pose[0]]
                else one.pose and number
            )
            for numbers, result in zip(ids, results, strict=True)
            for number, one in zip(numbers, result.findings, strict=False)
        }
        looks = {
            number: one.look
            for numbers, result in zip(ids, results, strict=True)
            for number, one in zip(numbers, result.findings, strict=False)
        }
        for number, pose in poses.items():
            if pose == number:
                store.change(
                    "INSERT INTO poses (id, look) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET look"
                    " = ?2",
                    [number, looks[number]],
                )
        for number, pose in poses.items():
            store.change("UPDATE detections SET pose_id = ? WHERE id = ?", [pose, number])
        for number, pose in poses.items():
            if pose != number:
                store.change("DELETE FROM poses WHERE id = ?", [number])
        adopt_orphans(store)
        rulings.apply_decisions(store, (photo["sha256"] for photo in photos))
        sum_up(store, touched)


def note_crash(store: Store, photos: Sequence[Row], cause: str) -> None:
    """Each waiting photo of the run is tried again alone. One that then crashes is set aside."""
    with store.writing():
        for photo in photos:
            alone = len(photos) == 1 and photo["crashes"] + 1 >= _MOST_CRASHES
            if alone:
                _save_photo(store, photo["id"], Segmented(error=cause), None)
            store.change(
                "UPDATE photos SET crashes = crashes + 1 WHERE id = ? AND status = 'waiting'",
                [photo["id"]],
            )
        adopt_orphans(store)


def _save_photo(store: Store, photo: int, result: Segmented, method: int | None) -> list[int]:
    status = "failed" if result.error else "unusable" if result.unusable else "done"
    exists = store.change(
        """UPDATE photos SET status = ?, reason = ?, width = ?, height = ?,
        model_count = ?5, seal_count = ?5, carried = ?, method_id = ? WHERE id = ?""",
        [
            status,
            result.error or result.unusable,
            result.width,
            result.height,
            result.count,
            result.carried_from is not None,
            method,
            photo,
        ],
    )
    if not exists:
        return []
    rows = store.rows(
        "SELECT id, frame, label, outline FROM detections WHERE photo_id = ? AND marked_by IS NULL",
        [photo],
    )
    earlier = {(row["frame"], row["label"], row["outline"]): row["id"] for row in rows}
    ids = []
    for finding in result.findings:
        row = _row_of(finding)
        same = earlier.pop((row["frame"], row["label"], row["outline"]), None)
        ids.append(same or store.insert("detections", row | {"photo_id": photo}))
    for number in earlier.values():
        store.change("DELETE FROM detections WHERE id = ?", [number])
    return ids


def _row_of(finding: Finding) -> Row:
    detection = finding.detection
    row = {"frame": finding.frame, "label": detection.label, "score": round(detection.score, 4)}
    return row | shape_columns(detection.outline)


def adopt_orphans(store: Store) -> None:
    """A seal whose pose went with another photo's old result becomes a pose of its own."""
    orphaned = "pose_id IS NULL AND label = 'seal'"
    store.change(f"INSERT OR IGNORE INTO poses (id) SELECT id FROM detections WHERE {orphaned}")
    store.change(f"UPDATE detections SET pose_id = id WHERE {orphaned}")


def has_orphans(store: Store) -> bool:
    return bool(
        store.value("SELECT 1 FROM detections WHERE pose_id IS NULL AND label = 'seal' LIMIT 1")
    )
