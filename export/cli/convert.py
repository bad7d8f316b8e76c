"""`edge export`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli.console import say
from edge.cli.options import FOLDER, Command, output_option
from edge.inference.model import Kind

from .extra import export_extra

if TYPE_CHECKING:
    from ..convert.conversion import Conversion
    from ..convert.parity import Check


def _export_options(command: Command) -> Command:
    for decorate in (
        click.option(
            "--trust", is_flag=True, help="Let the checkpoint run its own code as it loads."
        ),
        click.option("--int8", is_flag=True, help="Calibrate 8-bit arithmetic on --photos."),
        click.option("--photos", type=FOLDER, help="Your own photos, with seals, to check it on."),
        output_option("The model folder to write."),
        click.argument("checkpoint"),
    ):
        command = decorate(command)
    return command


@click.group()
def export() -> None:
    """Convert a PyTorch model into a model folder, and check it. Needs the export extra.

    CHECKPOINT is a file, or OWNER/NAME on the Hugging Face hub.

    \b
    Example:
      edge export hardnet HardNet++.pth --output models/hardnet-pp
    """


@export.command()
@_export_options
def segmenter(checkpoint: str, trust: bool, **options: Any) -> None:
    """Convert a segmenter.

    \b
    Example:
      edge export segmenter runs/segmenter/checkpoint.safetensors --output models/mine
    """
    with export_extra():
        from ..convert.checkpoint import locate, read_weights
        from ..convert.own_segmenter import convert_own
        from ..convert.parity import SegmenterCheck

    _finish(
        convert_own(read_weights(locate(checkpoint), trust)),
        SegmenterCheck(),
        checkpoint,
        **options,
    )


@export.command()
@_export_options
def hardnet(checkpoint: str, trust: bool, **options: Any) -> None:
    """Convert a HardNet: the authors', kornia's HardNet or HardNet8, or one from `edge train`.

    \b
    Example:
      edge export hardnet HardNet++.pth --output models/hardnet-pp
    """
    with export_extra():
        from ..convert.checkpoint import locate, read_weights
        from ..convert.hardnets import convert_hardnet
        from ..convert.parity import DescriptorCheck

    _finish(
        convert_hardnet(read_weights(locate(checkpoint), trust)),
        DescriptorCheck(),
        checkpoint,
        **options,
    )


def _finish(
    conversion: "Conversion[Kind]",
    check: "Check[Kind]",
    checkpoint: str,
    output: Path,
    photos: Path | None,
    int8: bool,
) -> None:
    from ..convert.finish import finish

    if int8 and not photos:
        raise click.UsageError("--int8 needs --photos to calibrate on")
    name = Path(checkpoint).name if Path(checkpoint).exists() else checkpoint
    origin = conversion.manifest.origin.model_copy(update={"checkpoint": name})
    conversion = replace(
        conversion, manifest=conversion.manifest.model_copy(update={"origin": origin})
    )
    for line in finish(conversion, check, output, photos, int8):
        say(line)
