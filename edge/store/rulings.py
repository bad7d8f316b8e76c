"""Work out what people's decisions mean for today's detections, counts and catalogue."""

import json
from collections import Counter
from collections.abc import Iterable

from edge.segment.detection import box_overlap
from edge.segment.looks import is_same_thing
from edge.store import decisions, sightings, spots
from edge.store.database import Row, Store
from edge.store.shapes import box_in, outline_in, shape_columns
from edge.store.stations import Stations
from edge.vocabulary import SEAL

NOT_A_SEAL = "not a seal"
_REVIEWS = {
    "identity": "confirmed",
    "cannot tell": "cannot tell",
    NOT_A_SEAL: NOT_A_SEAL,
    "stone": NOT_A_SEAL,
}
_VOUCHING = ("identity", "cannot tell", "missed")  # each says that a seal is there
_SAME_SEAL = 0.5  # overlap of boxes


def apply_decisions(store: Store, files: Iterable[str]) -> None:
    """For the photos and catalogue photos with these checksums."""
    with store.writing():
        stations = Stations(store)
        stones = spots.dismissed_stones(store, stations)
        touched: set[int] = set()
        for sha256 in files:
            regions = decisions.regions_in_force(store, sha256)
            photo = store.row("SELECT * FROM photos WHERE sha256 = ?", [sha256])
            if photo and (photo["status"] in ("done", "unusable") or photo["model_count"]):
                touched |= _rule_on_photo(
                    store, photo, regions, stones.get(stations.camera_of(photo), [])
                )
            _rule_on_catalogue(store, sha256, photo, regions)
        sightings.sum_up(store, touched)


def named_twice(store: Store, files: Iterable[str]) -> Row | None:
    """A frame in which one individual is confirmed for two seals."""
    return store.row(
        """SELECT source_path, name FROM photos JOIN detections ON photo_id = photos.id
        JOIN rulings ON detection_id = detections.id JOIN individuals
        ON individuals.id = individual_id
        WHERE sha256 IN (SELECT value FROM json_each(?))
        GROUP BY photo_id, frame, individual_id HAVING count(*) > 1 LIMIT 1""",
        [json.dumps(list(files))],
    )


def _rule_on_photo(store: Store, photo: Row, regions: list[Row], stones: list[Row]) -> set[int]:
    """Returns the sightings that it touches."""
    before = _seals_in(store, photo["id"])
    seals = _with_marked_seals(store, photo["id"], before, regions)
    counts: Counter[int] = Counter()
    confirmed: Counter[int] = Counter()
    attached = [(region, _at(region, seals)) for region in regions if region["kind"] != "count"]
    for seal in seals:
        own = [region for region, found in attached if found is seal]
        ruling = _ruling(own)
        vouched = any(one["kind"] == "missed" for one in own)
        if not (ruling.get("review") or vouched) and seal["look"]:
            stone = next(
                (
                    one
                    for one in stones
                    if is_same_thing(box_in(seal), seal["look"], box_in(one), one["looks"])
                ),
                None,
            )
            ruling |= {"decision_id": stone["id"], "review": NOT_A_SEAL} if stone else {}
        store.change("DELETE FROM rulings WHERE detection_id = ?", [seal["id"]])
        if ruling:
            store.insert("rulings", ruling | {"detection_id": seal["id"]})
        counts[seal["frame"]] += ruling.get("review") != NOT_A_SEAL
        confirmed[seal["frame"]] += ruling.get("review") == "confirmed"

    count = max(counts.values(), default=None if photo["model_count"] is None else 0)
    if said := [one for one in regions if one["kind"] in ("count", "missed")]:
        # A corrected count stands, until a person points at more seals than that.
        least = max((counts if said[-1]["kind"] == "missed" else confirmed).values(), default=0)
        corrected = [one["value"] for one in said if one["kind"] == "count"]
        count = max(corrected[-1], least) if corrected else count
    if count != photo["seal_count"] and photo["status"] in ("done", "unusable"):
        status = "unusable" if count is None else "done"
        store.change(
            "UPDATE photos SET seal_count = ?, status = ? WHERE id = ?",
            [count, status, photo["id"]],
        )
    return {one["sighting_id"] for one in before if one["sighting_id"]}


def _seals_in(store: Store, photo: int) -> list[Row]:
    return store.rows(
        """SELECT detections.id, frame, x, y, width, height, marked_by, look, sighting_id
        FROM detections LEFT JOIN poses ON poses.id = pose_id WHERE photo_id = ? AND label = ?""",
        [photo, SEAL],
    )


def _with_marked_seals(
    store: Store, photo: int, before: list[Row], regions: list[Row]
) -> list[Row]:
    """A seal that a person vouched for keeps a detection, even if the model does not find it."""
    seals = [one for one in before if not one["marked_by"]]
    marked = [one for one in before if one["marked_by"]]
    for region in (one for one in regions if one["kind"] in _VOUCHING):
        if _at(region, seals):
            continue
        if kept := _at(region, marked):
            marked.remove(kept)
        else:
            kept = {"frame": region["frame"], "marked_by": region["decision_id"]} | shape_columns(
                outline_in(region)
            )
            number = store.insert(
                "detections", kept | {"photo_id": photo, "label": SEAL, "score": 1}
            )
            store.change("INSERT INTO poses (id) VALUES (?)", [number])
            store.change("UPDATE detections SET pose_id = id WHERE id = ?", [number])
            kept |= {"id": number, "look": None}
        seals.append(kept)
    for one in marked:
        store.change("DELETE FROM detections WHERE id = ?", [one["id"]])
    return seals


def _at(region: Row, things: list[Row]) -> Row | None:
    box = box_in(region)
    overlaps = [
        (box_overlap(box, box_in(one)), one) for one in things if one["frame"] == region["frame"]
    ]
    overlap, best = max(overlaps, key=lambda pair: pair[0], default=(0, None))
    return best if overlap >= _SAME_SEAL else None


def _ruling(regions: list[Row]) -> Row:
    """On each matter, the latest decision holds."""
    ruling: Row = {}
    for region in regions:
        if region["kind"] in _REVIEWS:
            ruling |= {"review": _REVIEWS[region["kind"]]}
            ruling |= {name: region[name] for name in ("decision_id", "individual_id")}
        elif region["kind"] == "missed" and ruling.get("review") == NOT_A_SEAL:
            ruling |= {"review": None, "decision_id": region["decision_id"]}
        elif region["kind"] == "view":
            ruling["view"] = region["value"]
        elif region["kind"] == "grouping":
            ruling["grouping"] = f"{region['uid']}/{region['part']}"
    return ruling


def _rule_on_catalogue(store: Store, sha256: str, photo: Row | None, regions: list[Row]) -> None:
    """A confirmed sighting's best frames are in the catalogue for as long as it stays confirmed."""
    entries = store.rows(
        """SELECT catalogue_photos.id, frame, outline, individual_id, view, coalesce(same_as,
        enrolled_as) AS enrolled_as
        FROM catalogue_photos LEFT JOIN individuals ON individuals.id = enrolled_as
        WHERE sha256 = ?""",
        [sha256],
    )
    for region in regions:
        if (
            photo
            and region["kind"] == "identity"
            and region["exemplar"]
            and not _at(region, entries)
        ):
            entries.append(
                {"id": None, "enrolled_as": None, "view": "unknown"}
                | {name: region[name] for name in ("frame", "outline")}
            )
    for entry in entries:
        own = [one for one in regions if one["kind"] != "count" and _at(one, entries) is entry]
        ruling = _ruling(own)
        individual = ruling.get("individual_id") or entry["enrolled_as"]
        view = ruling.get("view") or (entry["view"] if entry["enrolled_as"] else "unknown")
        if not individual or not (entry["enrolled_as"] or any(one["exemplar"] for one in own)):
            store.change("DELETE FROM catalogue_photos WHERE id = ?", [entry["id"]])
        elif entry["id"] is None:
            _add_exemplar(store, sha256, entry | {"individual_id": individual, "view": view})
        elif (individual, view) != (entry["individual_id"], entry["view"]):
            store.change(
                "UPDATE catalogue_photos SET individual_id = ?, view = ? WHERE id = ?",
                [individual, view, entry["id"]],
            )


def _add_exemplar(store: Store, sha256: str, entry: Row) -> None:
    """It takes over its pose's descriptors, or else waits in the queue for its own."""
    store.change(
        """INSERT INTO catalogue_photos
            (individual_id, sha256, source_path, frame, view, taken_at, place, outline, method_id,
            declined, features)
        SELECT :individual_id, sha256, source_path, :frame, :view, taken_at, station, :outline,
        poses.method_id, declined, features
        FROM photos LEFT JOIN detections ON photo_id = photos.id AND frame = :frame
        AND outline = :outline
        LEFT JOIN poses ON poses.id = detections.id WHERE sha256 = :sha256 LIMIT 1""",
        entry | {"sha256": sha256},
    )
