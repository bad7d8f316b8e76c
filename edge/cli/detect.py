"""`edge detect` and `edge identify`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.analysis.inspection import PhotoResult, inspect_photos
from edge.cli.console import SOME_FILES_FAILED, say, say_json, warn
from edge.cli.options import NEW_FOLDER, cut_outs_option, json_option, paths_argument
from edge.cli.settings import with_config, with_models
from edge.config import Config
from edge.drawing import unused_name
from edge.text import counted
from edge.vocabulary import SEAL

if TYPE_CHECKING:
    from edge.analysis.known import KnownSeals

_draw_option = click.option("--draw", type=NEW_FOLDER, help="Save the outlined photos here.")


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
    _say_all(inspect_and_draw(config, paths, draw), as_json, identified=False)


@click.command()
@paths_argument
@cut_outs_option
@json_option
@_draw_option
@with_models
def identify(
    config: Config, paths: tuple[Path, ...], cut_outs: bool, as_json: bool, draw: Path | None
) -> None:
    """Count and outline seals, and list the candidates for each seal. Nothing is stored.

    \b
    Example:
      edge identify IMG_0412.JPG
    """
    from edge.analysis.known import open_catalogue
    from edge.review.workspace import open_workspace

    with open_workspace(config, must_exist=True) as workspace:
        known = open_catalogue(workspace)
        _say_all(inspect_and_draw(config, paths, draw, known, cut_outs), as_json, identified=True)


def inspect_and_draw(
    config: Config,
    paths: Sequence[Path],
    draw: Path | None,
    known: "KnownSeals | None" = None,
    cut_outs: bool = False,
) -> Iterator[PhotoResult]:
    names: set[str] = set()
    leave_out = [draw] if draw and draw not in paths else []
    for photo in inspect_photos(config, paths, known, cut_outs, leave_out):
        if draw and photo.status != "failed":
            draw.mkdir(parents=True, exist_ok=True)
            photo.picture().save(unused_name(draw, Path(photo.path).stem, names), quality=88)
        yield photo


def _say_all(photos: Iterator[PhotoResult], as_json: bool, identified: bool) -> None:
    totals: Counter[str] = Counter()
    for photo in photos:
        totals.update({photo.status: 1, "photos": 1, "with seals": bool(photo.count)})
        if photo.status == "failed":
            warn(f"{photo.path}: {photo.reason}")
        if as_json:
            say_json(photo.as_json(identified))
        elif photo.status != "failed":
            _say_photo(photo)
    others = "".join(f", {totals[bad]:,} {bad}" for bad in ("unusable", "failed") if totals[bad])
    warn(f"{counted(totals['photos'], 'photo')}, {totals['with seals']:,} with seals{others}")
    if totals["failed"]:
        raise SystemExit(SOME_FILES_FAILED)


def _say_photo(photo: PhotoResult) -> None:
    others = dict.fromkeys(thing.label for thing in photo.detections if thing.label != SEAL)
    seals = f"unusable ({photo.reason})" if photo.count is None else counted(photo.count, "seal")
    say(f"{photo.path}: {', '.join([seals, *others])}")
    for seal in (detection for detection in photo.detections if detection.verdict):
        reason = f" ({seal.reason})" if seal.reason else ""
        say(f"  Seal at {seal.bbox[0]}, {seal.bbox[1]}: {seal.verdict}{reason}")
        for candidate in seal.candidates:
            support = f"{counted(candidate.spots, 'keypoint')} in {candidate.catalogue_photo}"
            say(f"    {candidate.score:.2f}  {candidate.individual}  ({support})")
