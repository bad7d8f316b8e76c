"""Analysed still photos: how many each method has counted, and a random sample of them."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from edge.store.database import Store

CHECK = "check"  # the kind of decision
EMPTY, UNCLEAR = "empty", "unclear"  # its values
_STILLS = "kind = 'photo' AND seal_count IS NOT NULL"
_INDEXED = "photos INDEXED BY photos_to_sample"
_OUTLINES = """detections JOIN effective_decisions ON detection_id = detections.id
    WHERE photo_id = photos.id AND marked_by IS NULL"""
_DOUBTED = "(:refitted AND +doubted_by IS NOT NULL)"
_REVIEWED = f"review IS NOT NULL AND refit_id IS NULL AND NOT {_DOUBTED}"
_DECIDED = """anchors CROSS JOIN decisions ON decisions.id = decision_id
    WHERE anchors.sha256 = photos.sha256 AND undone_at IS NULL"""


class Method(NamedTuple):
    id: int
    model: str
    settings: str  # JSON


class FrameGroup(NamedTuple):
    method_id: int
    model_count: int
    import_id: int
    frames: int
    doubted: int = 0  # outlines in each that a refit dismisses. `model_count` is without them


class ReviewedOutlines(NamedTuple):
    method_id: int
    import_id: int
    false_thing: int | None  # the stone or sighting that they show, if they are dismissed
    outlines: int


class SampledFrame(NamedTuple):
    id: int
    sha256: str
    import_id: int
    model_count: int
    seal_count: int
    dismissed: int  # these two count the model's outlines
    reviewed: int
    marked: bool  # whether a person has drawn or vouched for an outline
    counted: bool  # whether a person has typed its count
    check: str | None


def methods_of(store: Store, stage: str) -> list[Method]:
    """Newest first."""
    query = "SELECT id, model, settings FROM methods WHERE stage = ? ORDER BY id DESC"
    return store.records(Method, query, [stage])


def frame_groups(store: Store) -> list[FrameGroup]:
    """As the segmenters counted them, without any refit."""
    query = f"""SELECT method_id, model_count, import_id, count(*) AS frames FROM {_INDEXED}
        WHERE {_STILLS} AND model_count IS NOT NULL GROUP BY 1, 2, 3"""
    return store.records(FrameGroup, query)


def refitted_groups(store: Store) -> list[FrameGroup]:
    """The frames whose count is lowered by the refit that their card measures."""
    query = f"""SELECT method_id, model_count - doubted AS model_count, import_id,
            count(*) AS frames, doubted
        FROM (SELECT photo_id, count(*) AS doubted FROM effective_decisions
            CROSS JOIN detections ON id = detection_id
            WHERE doubted_by IS NOT NULL AND marked_by IS NULL GROUP BY 1)
        CROSS JOIN photos ON id = photo_id WHERE {_STILLS} GROUP BY 1, 2, 3, 5"""
    return store.records(FrameGroup, query)


def reviewed_outlines(store: Store, refitted: bool) -> list[ReviewedOutlines]:
    """By people. `refitted` leaves out those that a refit takes for false."""
    thing = """(SELECT coalesce(-static_object_id, sighting_id, 0) FROM poses
        WHERE poses.id = pose_id)"""
    query = f"""SELECT method_id, import_id,
            CASE review WHEN 'not a seal' THEN coalesce({thing}, 0) END AS false_thing,
            count(*) AS outlines
        FROM effective_decisions CROSS JOIN detections ON detections.id = detection_id
        CROSS JOIN photos ON photos.id = photo_id
        WHERE {_REVIEWED} AND marked_by IS NULL AND {_STILLS} GROUP BY 1, 2, 3"""
    return store.records(ReviewedOutlines, query, {"refitted": refitted})


def longest_sighting(store: Store) -> int:
    """In frames."""
    return int(store.value("SELECT max(frames) FROM sightings") or 1)


def in_random_order(
    store: Store, groups: Sequence[FrameGroup], about: int, refitted: bool
) -> list[SampledFrame]:
    """About so many of these frames: those with the lowest checksums. A checksum has nothing to do
    with what a photo shows, and is the same on every machine and after every re-analysis."""
    share = about / max(1, sum(group.frames for group in groups))
    highest = f"{int(min(1, share) * 0xFFFFFFFF):08x}"
    query = f"""SELECT photos.id, sha256, import_id,
            json_extract(listed.value, '$[1]') AS model_count, seal_count,
            (SELECT count(*) FROM {_OUTLINES} AND {_REVIEWED} AND review = 'not a seal')
                AS dismissed,
            (SELECT count(*) FROM {_OUTLINES} AND {_REVIEWED}) AS reviewed,
            EXISTS (SELECT 1 FROM {_DECIDED} AND kind = 'missed') AS marked,
            EXISTS (SELECT 1 FROM {_DECIDED} AND kind = 'count') AS counted,
            (SELECT value FROM {_DECIDED} AND kind = '{CHECK}' ORDER BY ordered_at DESC) AS "check"
        FROM json_each(:groups) AS listed CROSS JOIN {_INDEXED}
        WHERE method_id = json_extract(listed.value, '$[0]')
        AND photos.model_count
            = json_extract(listed.value, '$[1]') + json_extract(listed.value, '$[4]')
        AND (SELECT count(*) FROM {_OUTLINES} AND {_DOUBTED})
            = json_extract(listed.value, '$[4]')
        AND import_id = json_extract(listed.value, '$[2]')
        AND substr(sha256, 1, 8) <= :highest AND {_STILLS} ORDER BY sha256"""
    values = {"groups": json.dumps(groups), "highest": highest, "refitted": refitted}
    return store.records(SampledFrame, query, values)
