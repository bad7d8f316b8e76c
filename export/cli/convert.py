"""`edge export`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli.console import say
from edge.cli.options import FILE, FOLDER, Command, output_option
from edge.errors import EdgeError
from edge.inference.model import Kind
from edge.media.listing import find_photos

from .extra import export_extra

if TYPE_CHECKING:
    from ..convert.conversion import Conversion
    from ..convert.parity import Check


def _export_options(command: Command) -> Command:
    for decorate in (
        click.option("--trust", is_flag=True, help="Let the file run its own code as it loads."),
        click.option("--int8", is_flag=True, help="Use faster 8-bit numbers. Needs --photos."),
        click.option("--photos", type=FOLDER, help="Photos with seals, to check the model on."),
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
      edge export hardnet HardNet++.pth --output hardnet-pp
    """


@export.command()
@_export_options
@click.option(
    "--classes", default="", help="The classes in order, without the background: seal,person"
)
@click.option("--threshold", type=click.FloatRange(0, 1), help="The lowest score that counts.")
@click.option(
    "--size", type=click.IntRange(32, 4000), help="Shorter side in px, if not the library's."
)
@click.option("--config", type=FILE, help="Detectron2's config.yaml, if not beside the checkpoint.")
@click.option("--form", help="Detectron2's form, such as R101-FPN, to check the weights against.")
def segmenter(
    checkpoint: str,
    trust: bool,
    classes: str,
    threshold: float | None,
    size: int | None,
    config: Path | None,
    form: str | None,
    **options: Any,
) -> None:
    """Convert a Mask R-CNN of Detectron2 or torchvision, a YOLO ONNX file, or our own segmenter.

    \b
    Example:
      edge export segmenter model_final.pth --photos seals --output our-rcnn
    """
    with _converting(checkpoint, options) as path:
        from ..convert.own_segmenter import export_own
        from ..convert.parity import SegmenterCheck
        from ..convert.segmenters import convert_segmenter

        names = classes.split(",") if classes else []
        conversion = convert_segmenter(path, trust, names, size, config, form)
        if isinstance(conversion, dict):
            paths = _photos_in(options["photos"])
            output, int8 = options["output"], options["int8"]
            for line in export_own(
                conversion, _name_of(checkpoint), output, paths, int8, threshold
            ):
                say(line)
            return
        if threshold is not None:
            conversion = conversion.amended(threshold=threshold)
        say(f"Classes: {', '.join(conversion.manifest.classes)}")
        _finish(conversion, SegmenterCheck(), checkpoint, **options)


@export.command()
@_export_options
def hardnet(checkpoint: str, trust: bool, **options: Any) -> None:
    """Convert a HardNet: the authors', kornia's HardNet or HardNet8, or one from `edge train`.

    \b
    Example:
      edge export hardnet HardNet++.pth --output hardnet-pp
    """
    with _converting(checkpoint, options) as path:
        from ..convert.checkpoint import read_weights
        from ..convert.hardnets import convert_hardnet
        from ..convert.parity import PatchCheck

        _finish(convert_hardnet(read_weights(path, trust)), PatchCheck(), checkpoint, **options)


@export.command()
@_export_options
def affnet(checkpoint: str, trust: bool, **options: Any) -> None:
    """Convert an AffNet, which shapes the patches of the norppa method.

    \b
    Example:
      edge export affnet AffNet.pth --output affnet
    """
    with _converting(checkpoint, options) as path:
        from ..convert.checkpoint import read_weights
        from ..convert.norppa_parts import convert_affnet
        from ..convert.parity import PatchCheck

        _finish(convert_affnet(read_weights(path, trust)), PatchCheck(), checkpoint, **options)


@export.command()
@_export_options
@click.option("--stretch", is_flag=True, help="It was trained on seals stretched to a square.")
def pattern(checkpoint: str, trust: bool, stretch: bool, **options: Any) -> None:
    """Wrap a pattern network for the norppa method: ONNX, TorchScript or a whole PyTorch model.

    \b
    Example:
      edge export pattern unet.onnx --output pattern
    """
    with _converting(checkpoint, options) as path:
        from ..convert.norppa_parts import convert_pattern
        from ..convert.parity import PatternCheck

        _finish(convert_pattern(path, trust, stretch), PatternCheck(), checkpoint, **options)


@contextmanager
def _converting(checkpoint: str, options: dict[str, Any]) -> Iterator[Path]:
    if options["int8"] and not options["photos"]:
        raise click.UsageError("--int8 needs --photos to calibrate on")
    with export_extra():
        from ..convert.checkpoint import locate

        path = locate(checkpoint)
        try:
            yield path
        except EdgeError as error:
            raise EdgeError(
                error if str(path) in str(error) else f"{checkpoint}: {error}"
            ) from None


def _finish(
    conversion: "Conversion[Kind]",
    check: "Check[Kind]",
    checkpoint: str,
    output: Path,
    photos: Path | None,
    int8: bool,
) -> None:
    from ..convert.finish import finish

    conversion = conversion.with_origin(checkpoint=_name_of(checkpoint))
    for line in finish(conversion, check, output, _photos_in(photos), int8):
        say(line)


def _name_of(checkpoint: str) -> str:
    return Path(checkpoint).name if Path(checkpoint).exists() else checkpoint


def _photos_in(folder: Path | None) -> list[Path]:
    paths = list(find_photos([folder])) if folder else []
    if folder and len(paths) < 2:
        raise EdgeError(f"{folder} must hold at least two photos")
    return paths
