"""What `detect` and `identify` say of a photo. Nothing is stored."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.analysis.jobs import Examined
from edge.match.ranking import SHOWN, Candidate, kept_apart
from edge.media.capture import read_capture
from edge.segment.runs import Finding
from edge.text import storable

if TYPE_CHECKING:  # `detect` starts sooner without the matcher
    from edge.analysis.known import KnownSeals

Record = dict[str, Any]


def photo_record(path: Path, examined: Examined, known: "KnownSeals | None" = None) -> Record:
    """With `known`, each seal gets candidates."""
    segmented = examined.segmented
    detections = [_detection_record(one) for one in segmented.findings]
    if known:
        identities = _identities(examined, known)
        for record, finding in zip(detections, segmented.findings, strict=True):
            record |= identities[finding.pose[1]] if finding.pose else {"candidates": []}
    return {
        "path": storable(str(path)),
        "taken_at": read_capture(path).taken_at,
        "width": segmented.width,
        "height": segmented.height,
        "status": "failed" if segmented.error else "unusable" if segmented.unusable else "done",
        "reason": segmented.error or segmented.unusable,
        "count": segmented.count,
        "detections": detections,
    }


def _detection_record(finding: Finding) -> Record:
    detection = finding.detection
    return {
        "label": detection.label,
        "score": round(detection.score, 4),
        "frame": finding.frame,
        "bbox": list(detection.bbox),
        "outline": detection.outline.astype(float).round(1).tolist(),
    }


def _identities(examined: Examined, known: "KnownSeals") -> dict[int, Record]:
    known.refresh()
    frames: dict[int, set[int]] = {place: set() for place in examined.descriptions}
    for finding in examined.segmented.findings:
        if finding.pose:
            frames[finding.pose[1]].add(finding.frame)
    rankings = [
        known.matcher([one.features] if one.features else [], SHOWN + len(frames) - 1)
        for one in examined.descriptions.values()
    ]
    records = {}
    for place, candidates in zip(frames, kept_apart(rankings, list(frames.values())), strict=True):
        declined = examined.descriptions[place].declined
        verdict, reason = known.judge(candidates, "unknown", declined)
        listed = [_candidate_record(one, known) for one in candidates]
        records[place] = {"verdict": verdict, "reason": reason, "candidates": listed}
    return records


def _candidate_record(candidate: Candidate, known: "KnownSeals") -> Record:
    photo = known.photo(candidate.photo)
    return {
        "individual": photo.individual,
        "score": candidate.score,
        "spots": candidate.keypoints,
        "catalogue_photo": photo.source_path,
        "catalogue_photo_id": candidate.photo,
        "view": photo.view,
    }
