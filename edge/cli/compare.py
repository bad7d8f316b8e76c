"""`edge compare`."""

from pathlib import Path

import click

from edge.analysis.comparison import compare_photos
from edge.analysis.models import Models
from edge.cli.console import say
from edge.cli.options import FILE, cut_outs_option
from edge.cli.settings import with_config
from edge.config import Config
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
    """Draw the keypoints that match between two photos.

    If the photos have several seals, the two seals that match best are shown.

    \b
    Example:
      edge compare IMG_0412.JPG known-seals/Pullervo/2019.jpg --output matches.jpg
    """
    if output.suffix.lower() not in (".jpg", ".jpeg", ".png") or (
        output.exists() and any(map(output.samefile, photos))
    ):
        raise click.BadParameter(
            "name a new JPEG or PNG file, not one of the two photos", param_hint="--output"
        )
    comparison = compare_photos(Models.of(config), photos, cut_outs)
    comparison.picture().save(output)
    say(f"{counted(comparison.keypoints, 'keypoint')} match. The picture is {output}")
