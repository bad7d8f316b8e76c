"""`edge train`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli.console import say, tracked, warn
from edge.cli.options import EXISTING, FOLDER, output_option

from .extra import export_extra

if TYPE_CHECKING:
    from ..trainer import Trainer

_REPORT_EVERY = 100
_rate_option = click.option(
    "--rate", default=3e-3, type=click.FloatRange(0, 1, True), help="Peak learning rate."
)


@click.group()
def train() -> None:
    """Fit a model to your own photos. Needs the export extra.

    An interrupted training resumes when the same command is given again.

    \b
    Example:
      edge train hardnet known-seals --output runs/hardnet
    """


@train.command()
@click.argument("labels", type=EXISTING)
@output_option("Folder for the checkpoint and the cached frames.")
@click.option("--photos", type=FOLDER, help="Folder that a recipe's paths start from.")
@click.option("--frames", default=6000, type=click.IntRange(4), help="Training frames to make.")
@click.option("--steps", default=7000, type=click.IntRange(1), help="Batches of four frames.")
@_rate_option
def segmenter(
    labels: Path, output: Path, photos: Path | None, frames: int, steps: int, rate: float
) -> None:
    """Train the segmenter from a recipe.

    \b
    Example:
      edge train segmenter export/recipes/segmenter.yaml --photos data --output runs/segmenter
    """
    with export_extra():
        import torch

        from ..precision import best_device
        from ..segmenter.cache import fill_cache
        from ..segmenter.compose import Composer
        from ..segmenter.frame import CLASSES
        from ..segmenter.heads import Heads
        from ..segmenter.recipe import collect, read_recipe
        from ..segmenter.train import fit_heads
        from ..trainer import Trainer

    composer = Composer(collect(read_recipe(labels), photos or labels.parent))
    filling = fill_cache(output / "frames", composer, frames, torch.get_num_threads())
    for _ in tracked(filling, "Making frames", frames):
        pass
    torch.manual_seed(0)
    trainer = Trainer(Heads(len(CLASSES)).to(best_device()), output, steps, rate)
    _follow(trainer, fit_heads(trainer, output / "frames", frames), "segmenter")


@train.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@output_option("Folder for the checkpoint.")
@click.option("--steps", default=6000, type=click.IntRange(1), help="Batches of 288 pairs.")
@click.option(
    "--held-out",
    default=0.0,
    type=click.FloatRange(0, 1, max_open=True),
    help="Share of the individuals to leave out, chosen by a checksum of the name.",
)
@_rate_option
def hardnet(
    folders: tuple[Path, ...], output: Path, steps: int, held_out: float, rate: float
) -> None:
    """Train HardNet on cut-outs, with one subfolder for each individual.

    \b
    Example:
      edge train hardnet known-seals --output runs/hardnet
    """
    with export_extra():
        import torch

        from ..hardnet.network import SteerableHardNet
        from ..hardnet.photos import read_individuals, render_individuals
        from ..hardnet.train import fit_hardnet
        from ..precision import best_device
        from ..trainer import Trainer

    sources = [read_individuals(folder, held_out) for folder in tracked(folders, "Reading photos")]
    torch.manual_seed(0)
    trainer = Trainer(SteerableHardNet().to(best_device()), output, steps, rate)
    _follow(trainer, fit_hardnet(trainer, [*sources, render_individuals()]), "hardnet")


def _follow(trainer: "Trainer[Any]", steps: Iterator[dict[str, float]], kind: str) -> None:
    recent = []
    for losses in tracked(steps, "Training", trainer.steps - trainer.step):
        recent.append(losses)
        if trainer.step % _REPORT_EVERY == 0:
            means = (
                f"{name} {sum(one[name] for one in recent) / len(recent):.3f}" for name in losses
            )
            warn(f"step {trainer.step}: {', '.join(means)}")
            recent.clear()
    say(f"Trained. Next: edge export {kind} {trainer.checkpoint} --output FOLDER")
