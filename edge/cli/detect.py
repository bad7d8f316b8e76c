"""`edge detect` and `edge identify`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.analysis.inspection import Record, photo_record
from edge.analysis.jobs import Examined, examine
from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.cli.console import SOME_FILES_FAILED, say, say_json, tracked, warn
from edge.cli.options import NEW_FOLDER, cut_outs_option, json_option, paths_argument
from edge.cli.settings import with_config, with_models
from edge.config import Config
from edge.drawing import LONGEST_SIDE, draw_outlines, unused_name
from edge.errors import EdgeError, UnreadableError
from edge.media.listing import find_photos
from edge.media.video import read_frames
from edge.segment.runs import Segmented
from edge.text import counted
from edge.vocabulary import SEAL

if TYPE_CHECKING:
    from edge.analysis.known import KnownSeals

_draw_option = click.option("--draw", type=NEW_FOLDER, help="Save pictures with outlines here.")


@click.command()
@paths_argument
@json_option
@_draw_option
@with_config("segmenter", "threshold", "workers")
def detect(config: Config, paths: tuple[Path, ...], as_json: bool, draw: Path | None) -> None:
    """Count and outline seals. Nothing is stored.

    \b
    Example:
      edge detect photos --draw outlined
    """
    _say_all(inspect(config, paths, draw), as_json)


@click.command()
@paths_argument
@cut_outs_option
@json_option
@_draw_option
@with_models
def identify(
    config: Config, paths: tuple[Path, ...], cut_outs: bool, as_json: bool, draw: Path | None
) -> None:
    """Count and outline seals, and rank the catalogue's individuals for each. Nothing is stored.

    \b
    Example:
      edge identify IMG_0412.JPG
    """
    from edge.analysis.known import open_catalogue
    from edge.review.workspace import open_workspace

    with open_workspace(config, must_exist=True) as workspace:
        known = open_catalogue(workspace)
        _say_all(inspect(config, paths, draw, known, cut_outs), as_json)


def inspect(
    config: Config,
    paths: Sequence[Path],
    draw: Path | None,
    known: "KnownSeals | None" = None,
    cut_outs: bool = False,
) -> Iterator[Record]:
    files = list(
        find_photos(paths, videos=True, leave_out=[draw] if draw and draw not in paths else [])
    )
    if not files:
        raise EdgeError(f"found no photos in {', '.join(map(str, paths))}")
    job = partial(examine, Models.of(config), cut_out=cut_outs, described=known is not None)
    names: set[str] = set()
    with Workers.of(config, len(files)) as workers:
        for path, outcome in tracked(workers.each(job, files), "Looking", len(files)):
            failed = isinstance(outcome, UnreadableError)
            examined = (
                Examined(Segmented(error=str(outcome)))
                if isinstance(outcome, UnreadableError)
                else outcome
            )
            record = photo_record(path, examined, known)
            if draw and not failed:
                draw.mkdir(parents=True, exist_ok=True)
                _draw(path, examined.segmented, record, unused_name(draw, path.stem, names))
            yield record


def _draw(path: Path, segmented: Segmented, record: Record, output: Path) -> None:
    """A video is drawn at its fullest frame."""
    frames = Counter(one.frame for one in segmented.findings)
    frame = max(frames, key=frames.__getitem__, default=0)
    detections = [one.detection for one in segmented.findings if one.frame == frame]
    captions = [_caption(one) for one in record["detections"] if one["frame"] == frame]
    for _, picture in read_frames(path, LONGEST_SIDE, only={frame}):
        draw_outlines(picture, detections, captions).save(output, quality=88)


def _caption(detection: Record) -> str:
    if detection.get("verdict") == "likely known":
        return f"{detection['candidates'][0]['individual']}?"
    return f"{detection['label']} {detection['score']:.2f}"


def _say_all(records: Iterator[Record], as_json: bool) -> None:
    totals: Counter[str] = Counter()
    for record in records:
        totals.update({record["status"]: 1, "photos": 1, "with seals": bool(record["count"])})
        if record["status"] == "failed":
            warn(f"{record['path']}: {record['reason']}")
        if as_json:
            say_json(record)
        elif record["status"] != "failed":
            _say_photo(record)
    others = "".join(f", {totals[one]:,} {one}" for one in ("unusable", "failed") if totals[one])
    warn(f"{counted(totals['photos'], 'photo')}, {totals['with seals']:,} with seals{others}")
    if totals["failed"]:
        raise SystemExit(SOME_FILES_FAILED)


def _say_photo(record: Record) -> None:
    others = dict.fromkeys(one["label"] for one in record["detections"] if one["label"] != SEAL)
    found = (
        f"unusable ({record['reason']})" if record["reason"] else counted(record["count"], "seal")
    )
    say(f"{record['path']}: {', '.join([found, *others])}")
    for seal in (one for one in record["detections"] if "verdict" in one):
        reason = f" ({seal['reason']})" if seal["reason"] else ""
        say(f"  Seal at {seal['bbox'][0]}, {seal['bbox'][1]}: {seal['verdict']}{reason}")
        for one in seal["candidates"]:
            say(
                f"    {one['score']:.2f}  {one['individual']}  ({counted(one['spots'], 'spot')} in"
                f" {one['catalogue_photo']})"
            )
