"""`edge compare`."""

from pathlib import Path

import click

from edge.analysis.jobs import examine
from edge.analysis.models import Models
from edge.cli.console import say
from edge.cli.options import FILE, cut_outs_option
from edge.cli.settings import with_config
from edge.config import Config
from edge.describe.features import Features
from edge.drawing import LONGEST_SIDE, draw_matches
from edge.errors import EdgeError, UnreadableError
from edge.media.video import read_frames
from edge.segment.runs import Finding
from edge.text import counted


@click.command()
@click.argument("photos", nargs=2, type=FILE)
@click.option(
    "--output",
    default=Path("matches.jpg"),
    type=click.Path(dir_okay=False, path_type=Path),
    help="A JPEG or PNG to write.",
)
@cut_outs_option
@with_config("segmenter", "hardnet", "method")
def compare(config: Config, photos: tuple[Path, Path], output: Path, cut_outs: bool) -> None:
    """Draw the matched spots between two photos. Of several seals, the best pair is shown.

    \b
    Example:
      edge compare IMG_0412.JPG known-seals/Pullervo/2019.jpg --output matches.jpg
    """
    if output.suffix.lower() not in (".jpg", ".jpeg", ".png") or (
        output.exists() and any(map(output.samefile, photos))
    ):
        raise click.BadParameter(
            "name a JPEG or PNG that is neither of the photos", param_hint="--output"
        )
    models = Models.of(config)
    gallery = models.make_gallery(lambda _: None)
    first, second = (_seals_in(models, path, cut_outs) for path in photos)
    pairs = [(gallery.between(one[1], other[1]), one, other) for one in first for other in second]
    agreement, one, other = max(pairs, key=lambda pair: pair[0].evidence)
    pictures = [
        next(read_frames(path, LONGEST_SIDE, only={seal[0].frame}))[1]
        for path, seal in zip(photos, (one, other), strict=True)
    ]
    spots = one[1].photo_points[agreement.here], other[1].photo_points[agreement.there]
    draw_matches(pictures, [one[0].detection.outline, other[0].detection.outline], spots).save(
        output
    )
    say(f"{counted(len(agreement.here), 'spot')} match. The picture is {output}")


def _seals_in(models: Models, path: Path, cut_out: bool) -> list[tuple[Finding, Features]]:
    try:
        examined = examine(models, path, cut_out)
    except UnreadableError as error:
        raise EdgeError(f"{path}: {error}") from None
    findings = examined.segmented.findings
    seals = [
        (findings[place], one.features)
        for place, one in examined.descriptions.items()
        if one.features
    ]
    if not seals:
        reasons = [
            f"its seal cannot be identified: {one.declined}"
            for one in examined.descriptions.values()
        ]
        raise EdgeError(f"{path}: {reasons[0] if reasons else 'found no seal'}")
    return seals
