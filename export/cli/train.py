"""`edge train`."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.cli.console import say, warn
from edge.cli.evaluate import compare_segmenters, say_scores
from edge.cli.options import EXISTING, FOLDER, output_option, photos_option
from edge.cli.settings import with_config
from edge.config import Config
from edge.durable import replacing
from edge.errors import EdgeError
from edge.evaluate.segmenters import find_people
from edge.inference.manifest import HardNetManifest, PostureManifest
from edge.inference.model import Model
from edge.media.listing import find_photos
from edge.parsing.labels.photo import LabelledPhoto
from edge.progress import tracked
from edge.reports.coco_file import write_coco
from edge.text import counted

from ..segmenter.mining import MINED, mine_photos
from .extra import export_extra

if TYPE_CHECKING:
    from ..splitting import Split
    from ..trainer import Trainer

_REPORT_EVERY = 100
_POSTURE_RATE = 4e-3
_FEWEST_FOR_INT8 = 20  # photos, to show that it does no harm
_MORE_LABELS = "Label photos of more stations and days"
_NO_REHEARSAL = (
    "There are no photos of people to rehearse on. Unless the labels outline people, the new model"
    " will forget them. To prevent that, train into a new --output with --people FOLDER"
)
_UNSCORED_HARDNET = """Trained, but not scored: a lower loss need not mean better matches.
Export it, and compare the two on seals or days that it has not learnt from:
  edge export hardnet {checkpoint} --output FOLDER
  edge eval reid KNOWN-SEALS LATER-PHOTOS
  edge eval reid KNOWN-SEALS LATER-PHOTOS --hardnet FOLDER"""
_RATE = click.FloatRange(0, 1, min_open=True)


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
@output_option("Folder for the checkpoint and the new model.")
@photos_option
@click.option(
    "--val",
    type=EXISTING,
    help="Labels to score on.  [default: a fifth of LABELS, by station or day]",
)
@click.option(
    "--people",
    type=FOLDER,
    help="Unlabelled photos of people, 50 or more. Half are to rehearse, and half to check.",
)
@click.option("--frames", type=int, hidden=True)
@click.option("--steps", type=click.IntRange(1), help="Batches to learn from.  [default: 600]")
@click.option("--rate", type=_RATE, help="Peak learning rate.")
@with_config("segmenter")
def segmenter(
    config: Config,
    labels: Path,
    output: Path,
    photos: Path | None,
    val: Path | None,
    people: Path | None,
    **given: Any,
) -> None:
    """Fine-tune the segmenter on your own outlines, and say whether that made it better.

    LABELS are as for `edge eval segmentation`. Or they are a YAML recipe of several sources.

    \b
    Example:
      edge train segmenter via_project.json --photos photos --output runs/ours
    """
    with export_extra():
        from ..convert.checkpoint import with_trainable
        from ..convert.finish import written
        from ..convert.own_segmenter import export_own
        from ..precision import best_device
        from ..segmenter.fitting import has_seal, plan_training
        from ..segmenter.manifest import ARCHITECTURE
        from ..segmenter.network import SealSegmenter
        from ..segmenter.people import photos_of_people, to_check, with_rehearsal
        from ..segmenter.shelving import composer_for
        from ..segmenter.train import fit_segmenter, freeze_statistics, make_trainer
        from ..trainer import claim_folder

    if given.pop("frames"):
        warn("--frames is no longer needed: frames are now made as the training goes")
    overrides = {name: value for name, value in given.items() if value}
    collection, split = plan_training(labels, photos, val, **overrides)
    given_people = map(LabelledPhoto, find_photos([people]) if people else ())
    with_people = [*given_people, *photos_of_people(config)]
    plan, model = collection.recipe, output / "model"
    start = config.segmenter if plan.continues else None
    network = with_trainable(lambda: SealSegmenter(afresh=not start), start, f"a {ARCHITECTURE}")
    claim_folder(output, [(photo.path.name, photo.instances) for photo in split.training])
    say(split.summary)
    trainer = make_trainer(network.to(best_device()), output, plan.steps, plan.rate)
    rehearsed = _rehearsal(config, with_people, split, output, trainer.step > 0) if start else []
    if rehearsed:
        collection = with_rehearsal(collection, rehearsed)
        freeze_statistics(network)
    _follow(trainer, fit_segmenter(trainer, composer_for(collection), plan.batch, plan.seed))

    with_seals = [photo.path for photo in split.training if has_seal(photo)]
    weights, int8 = trainer.network.cpu().state_dict(), len(with_seals) >= _FEWEST_FOR_INT8
    for line in export_own(weights, trainer.checkpoint.name, model, with_seals, int8):
        if line != written(model):
            say(line)
    checked = to_check(with_people, split, rehearsed)
    _advise(model, _objections_to_segmenter(config, model, split, checked))


def _rehearsal(
    config: Config, people: list[LabelledPhoto], split: "Split", output: Path, resumed: bool
) -> list[LabelledPhoto]:
    """A resumed training keeps its rehearsal, whatever photos of people have come since."""
    from ..segmenter.people import REHEARSAL_FILE, read_rehearsal, to_rehearse, write_rehearsal

    if not resumed:
        write_rehearsal(config, to_rehearse(people, split), output / REHEARSAL_FILE, warn)
    if rehearsed := read_rehearsal(output / REHEARSAL_FILE):
        say(f"Rehearsing on {counted(len(rehearsed), 'photo')} of people")
    else:
        warn(_NO_REHEARSAL)
    return rehearsed


def _objections_to_segmenter(
    config: Config, model: Path, split: "Split", with_people: list[Path]
) -> list[str]:
    from ..segmenter.advice import Trial, weigh

    folders = {"before": config.segmenter, "after": model}
    folders = {name: folder for name, folder in folders.items() if folder.exists()}
    results = compare_segmenters(config, folders, split.held_out) if split.held_out else {}
    if results:
        say("")
        say_scores({name: scores for name, (_, scores) in results.items()})
    if len(results) < 2:
        return ["It could not be compared with the model in use. " + _MORE_LABELS]
    trials = []
    with Workers.of(config) as workers:
        for name, (photos, scores) in results.items():
            models = replace(Models.of(config), segmenter=folders[name])
            found = tracked(find_people(workers, models, with_people), "People", len(with_people))
            trials.append(Trial(photos, scores.threshold, list(found)))
    measured, objections = weigh(trials[0], trials[1], split.blocks)
    say("\n".join(["", *measured]))
    return objections


def _advise(model: Path, objections: list[str]) -> None:
    if objections:
        reasons = "".join(f"\n  {objection}." for objection in objections)
        say(f"\nKeep the model in use. The new one is in {model}, but:{reasons}")
    else:
        say(f"\nThe new model is better. To put it to use: edge use {shlex.quote(str(model))}")


@train.command()
@click.argument("folder", type=FOLDER)
@click.option("--label", required=True, type=click.Choice(MINED), help="What the photos show.")
@with_config("segmenter", "workers")
def mine(config: Config, folder: Path, label: str) -> None:
    """Outline what the segmenter finds in photos of one kind, as labels to train on.

    In photos without seals, these are the segmenter's mistakes. The labels go into FOLDER.json.

    \b
    Example:
      edge train mine empty-shores --label stone
    """
    folder = folder.resolve()
    if not (paths := list(find_photos([folder]))):
        raise EdgeError(f"found no photos in {folder}")
    output = folder.with_name(f"{folder.name}.json")
    if output.exists():
        raise EdgeError(f"{output} is there already. Move it away first")
    with Workers.of(config) as workers, replacing(output) as unfinished:
        found = mine_photos(workers, Models.of(config), paths, label, output.parent, warn)
        kept = write_coco(unfinished, filter(None, tracked(found, "Mining", len(paths))))
    say(f"{kept:,} of {len(paths):,} photos are in {output}. Look at them before you train")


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
@click.option("--rate", default=3e-3, type=_RATE, help="Peak learning rate.")
@click.option("--afresh", is_flag=True, help="Start from random weights, not the HardNet in use.")
@with_config("hardnet")
def hardnet(
    config: Config,
    folders: tuple[Path, ...],
    output: Path,
    steps: int,
    held_out: float,
    rate: float,
    afresh: bool,
) -> None:
    """Train HardNet further on cut-outs, with one subfolder for each individual.

    \b
    Example:
      edge train hardnet known-seals --output runs/hardnet
    """
    with export_extra():
        from ..convert.checkpoint import with_trainable
        from ..hardnet.network import TURN_FREQUENCIES, SteerableHardNet
        from ..hardnet.photos import read_individuals, render_individuals
        from ..hardnet.train import fit_hardnet
        from ..precision import best_device
        from ..splitting import checksum_of
        from ..trainer import Trainer, claim_folder

    in_use = None if afresh else Model(config.hardnet, HardNetManifest).manifest.turn_frequencies
    build = partial(SteerableHardNet, frequencies=in_use or TURN_FREQUENCIES)
    network = with_trainable(build, None if afresh else config.hardnet, "our HardNet")
    sources = [read_individuals(folder, held_out) for folder in tracked(folders, "Reading photos")]
    claim_folder(output, (held_out, sorted(map(checksum_of, find_photos(folders)))))
    trainer = Trainer(network.to(best_device()), output, steps, rate)
    _follow(trainer, fit_hardnet(trainer, [*sources, render_individuals()], afresh))
    say(_UNSCORED_HARDNET.format(checkpoint=shlex.quote(str(trainer.checkpoint))))


@train.command()
@click.argument("folder", type=FOLDER)
@output_option("Folder for the checkpoint and the new model.")
@click.option("--steps", default=2000, type=click.IntRange(1), help="Batches of 48 seals.")
@click.option("--afresh", is_flag=True, help="Start from random weights, not the model in use.")
@click.option(
    "--held-out",
    default=0.2,
    type=click.FloatRange(0, 0.5),
    help="Share of the photos to score on, in whole days.",
)
@with_config()
def posture(
    config: Config, folder: Path, output: Path, steps: int, afresh: bool, held_out: float
) -> None:
    """Train the model that tells a seal's side, and whether all of that side shows.

    FOLDER holds cut-outs in the subfolders `left` and `right`, by the way that a whole seal faces,
    and `part`, for heads, scraps and seals seen end-on.

    \b
    Example:
      edge train posture sorted-seals --output runs/posture
    """
    with export_extra():
        from ..convert.checkpoint import with_trainable
        from ..posture.network import PostureNet
        from ..posture.sorted_seals import gain_of, read_example, sorted_seals
        from ..posture.train import fit_posture, render_examples, write_posture
        from ..splitting import checksum_of, hold_out
        from ..trainer import Trainer, claim_folder

    network = with_trainable(PostureNet, None if afresh else config.posture, "our posture model")
    sides = sorted_seals(folder)
    photos = [LabelledPhoto(path) for path in sides]
    split = hold_out(photos, [side is not None for side in sides.values()], held_out)
    training = {photo.path: sides[photo.path] for photo in split.training}
    examples = [read_example(path, side) for path, side in training.items()]
    claim_folder(output, [(checksum_of(path), side) for path, side in training.items()])
    say(split.summary)
    trainer, model = Trainer(network, output, steps, _POSTURE_RATE), output / "model"
    _follow(trainer, fit_posture(trainer, examples + render_examples()))
    write_posture(network, model)
    before, after = (Model(place, PostureManifest) for place in (config.posture, model))
    gain = gain_of(before, after, sides, split.blocks)
    say(f"Blocks (a day's photos): {gain}")
    _advise(model, [gain.objection] if gain.objection else [])


def _follow(trainer: "Trainer[Any]", steps: Iterator[dict[str, float]]) -> None:
    recent = []
    for losses in tracked(steps, "Training", trainer.steps - trainer.step):
        recent.append(losses)
        if trainer.step % _REPORT_EVERY == 0:
            means = (
                f"{name} {sum(one[name] for one in recent) / len(recent):.3f}" for name in losses
            )
            warn(f"step {trainer.step}: {', '.join(means)}")
            recent.clear()
