"""Part labelled photos so that a model is never scored on the like of what it learnt from."""

import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from edge.media.capture import read_capture
from edge.parsing.labels.photo import LabelledPhoto
from edge.text import counted

_FEWEST_STATIONS = 3
_MIDNIGHT = timedelta(hours=1)  # a photo this near to it belongs to both days


@dataclass(frozen=True)
class Split:
    training: list[LabelledPhoto]
    held_out: list[LabelledPhoto]
    blocks: dict[Path, str]  # of the held-out photos. Each block is one piece of evidence
    summary: str


def checksum_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def blocks_of(photos: Sequence[LabelledPhoto], checksums: Sequence[str]) -> list[str]:
    """Photos of one station and day, or of one sighting, are one block. Its name is their least
    checksum."""
    joined = {checksum: checksum for checksum in checksums}

    def block(checksum: str) -> str:
        while joined[checksum] != checksum:
            joined[checksum] = joined[joined[checksum]]
            checksum = joined[checksum]
        return checksum

    first_with: dict[Hashable, str] = {}
    for photo, checksum in zip(photos, checksums, strict=True):
        for tie in _ties(photo):
            least, other = sorted((block(checksum), block(first_with.setdefault(tie, checksum))))
            joined[other] = least
    return list(map(block, checksums))


def hold_out(photos: Sequence[LabelledPhoto], wanted: Sequence[bool], share: float) -> Split:
    """Whole stations if there are enough, or else whole blocks: about `share` of the `wanted`
    photos and of the others, and never more than half of the `wanted`."""
    photos, blocks = _dated_with_blocks(photos)
    stations = {photo.station for photo, counts in zip(photos, wanted, strict=True) if counts}
    by_station = len(stations - {None}) >= _FEWEST_STATIONS
    parts = defaultdict(list)
    for place, (photo, block) in enumerate(zip(photos, blocks, strict=True)):
        parts[(by_station and photo.station) or block].append(place)
    held: set[int] = set()
    totals, taken = Counter(wanted), Counter[bool]()
    for kind in (True, False):
        for name in sorted(parts, key=lambda name: zlib.crc32(name.encode())):
            more = Counter(wanted[place] for place in parts[name] if place not in held)
            fits = 2 * (taken[True] + more[True]) <= totals[True]
            if more[kind] and fits and taken[kind] < share * totals[kind]:
                held.update(parts[name])
                taken += more
    split = _apart(photos, blocks, held)
    how = "whole days"
    if by_station:
        names = sorted({photo.station for photo in split.held_out if photo.station})
        how = f"whole stations: {', '.join(names)}"
    summary = (
        f"Held out {len(split.held_out):,} of {counted(len(photos), 'photo')},"
        f" in {counted(len(set(split.blocks.values())), 'block')} ({how})"
    )
    if loose := sum(not any(_ties(photo)) for photo in split.held_out):
        summary += (
            f". With no date or station to go by, {loose:,} of them were chosen one by one. If the"
            " training has photos like them, the scores will flatter"
        )
    nothing = "No photo is held out, so the new model will not be scored"
    return replace(split, summary=summary if split.held_out else nothing)


def score_on(training: Sequence[LabelledPhoto], validation: Sequence[LabelledPhoto]) -> Split:
    """Without the photos of `validation` that share a block with a training photo."""
    photos, blocks = _dated_with_blocks([*training, *validation])
    split = _apart(photos, blocks, set(range(len(training), len(photos))))
    summary = f"Scoring on {counted(len(split.held_out), 'photo')}"
    if related := len(validation) - len(split.held_out):
        summary += f". Left out, since the training has their day or sighting: {related:,}"
    return replace(split, summary=summary)


def _apart(photos: Sequence[LabelledPhoto], blocks: Sequence[str], held: set[int]) -> Split:
    training = [place for place in range(len(photos)) if place not in held]
    learnt = {blocks[place] for place in training}
    scored = [place for place in sorted(held) if blocks[place] not in learnt]
    return Split(
        [photos[place] for place in training],
        [photos[place] for place in scored],
        {photos[place].path: blocks[place] for place in scored},
        "",
    )


def _dated_with_blocks(photos: Sequence[LabelledPhoto]) -> tuple[list[LabelledPhoto], list[str]]:
    dated = [
        replace(photo, taken_at=photo.taken_at or read_capture(photo.path).taken_at)
        for photo in photos
    ]
    return dated, blocks_of(dated, [checksum_of(photo.path) for photo in photos])


def _ties(photo: LabelledPhoto) -> Iterator[Hashable]:
    yield from photo.sightings
    days = [photo.taken_at]
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(photo.taken_at or "")
        days = [str((time + shift).date()) for shift in (-_MIDNIGHT, _MIDNIGHT)]
    if photo.station or photo.taken_at:
        yield from ((photo.station, day) for day in days)
