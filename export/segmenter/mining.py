"""Let the segmenter outline photos whose content is known, to learn from its own mistakes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from edge.analysis.jobs import examine
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.errors import EdgeError, UnreadableError
from edge.reports.coco_file import OutlinedPhoto
from edge.vocabulary import SEAL

MINED = ("stone", "other_animal", SEAL)  # a stone is anything that should give no detection
_DOUBTFUL = 0.3
_SURE = 0.6


def mine_photos(
    workers: Workers, models: Models, paths: Sequence[Path], label: str, root: Path
) -> Iterator[OutlinedPhoto | None]:
    """None for a photo with nothing to learn from. Doubtful animals become regions to ignore."""
    job = partial(examine, replace(models, threshold=_DOUBTFUL), described=False)
    relabelled = (SEAL,) if label == "stone" else (SEAL, "other_animal")
    for path, outcome in workers.each(job, paths):
        if isinstance(outcome, UnreadableError):
            raise EdgeError(f"{path}: {outcome}")
        found = outcome.segmented
        outlines = [
            (
                replace(one, label=label) if one.label in relabelled else one,
                {
                    "score": round(one.score, 3),
                    "iscrowd": int(one.score < _SURE and (label, one.label) != ("stone", SEAL)),
                },
            )
            for one in (finding.detection for finding in found.findings)
        ]
        name = str((path.parent.resolve() / path.name).relative_to(root))
        useful = any(one.label == label and not more["iscrowd"] for one, more in outlines)
        yield OutlinedPhoto(name, found.width or 0, found.height or 0, outlines) if useful else None
