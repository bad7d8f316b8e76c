"""`edge eval`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from edge.analysis.models import Models
from edge.analysis.workers import Workers
from edge.catalogue.entries import Entry
from edge.cli.console import say, say_json, say_table
from edge.cli.options import (
    EXISTING,
    FOLDER,
    NEW_FOLDER,
    cut_outs_option,
    json_option,
    photos_option,
)
from edge.cli.settings import with_config
from edge.config import METHODS, Config, Method
from edge.errors import EdgeError, UnreadableError
from edge.evaluate.record import measure_record
from edge.evaluate.record_words import NOTHING_YET, Figure, figures_of
from edge.evaluate.reid import Described, rank_queries, score_open_set, score_ranks
from edge.evaluate.reid_sets import Preparation, describe_entry, rank_patches, read_sets
from edge.evaluate.segmentation import Comparison, SegmentationScores, score_segmentation
from edge.evaluate.segmenters import compare_with_labels
from edge.parsing.labels import sealid
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.photo import LabelledPhoto
from edge.progress import tracked
from edge.review.workspace import open_workspace
from edge.text import counted, name_key

_MEASURES = {
    "photos": "Photos",
    "seals": "Labelled seals",
    "threshold": "Threshold",
    "mask_map": "Mask mAP",
    "mask_ap50": "Mask AP50",
    "box_map": "Box mAP",
    "box_ap50": "Box AP50",
    "iou": "IoU",
    "f1": "F1",
    "exact_counts": "Photos counted exactly",
    "mean_count_error": "Mean count error",
    "pearson_r": "Pearson's r",
    "empty_photos": "Photos without seals",
    "empty_photos_with_false_seal": "  with a false seal",
    "false_seals_per_1000_frames": "  false seals in 1,000 of them",
    "best_threshold": "Recommended threshold",
}
_ACCEPTED = """
mAP and IoU are left out. A model drew {:,} of the outlines, and would score itself as perfect."""
_TOPS = {"top1": "Top-1", "top3": "Top-3", "top5": "Top-5"}
_REID_HEADINGS = ("Method", "Photos", "Queries", "Declined", *_TOPS.values(), "Top-1 by individual")
_OPEN_SET = """
{method}, {photos}, with a third of the individuals left out:
  Strangers: {strangers_called_known} called known, {strangers_called_new} new
  Known: {known_called_known} rightly called known, {known_misnamed} misnamed, \
{known_called_new} called new"""


@click.group("eval")
def evaluate() -> None:
    """Score the models: by your own decisions, or by the protocols of the SealID paper and the
    Ladoga thesis.

    \b
    Example:
      edge eval segmentation labels.json
    """


@evaluate.command()
@click.argument("labels", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--model",
    "folders",
    multiple=True,
    type=FOLDER,
    help="A segmenter to compare with the segmenter in use.",
)
@photos_option
@click.option("--survey", is_flag=True, help="Judge each photo alone, as for a boat survey.")
@click.option("--plots", type=NEW_FOLDER, help="Save the F1 and count plots here.")
@json_option
@with_config("segmenter", "threshold", "workers")
def segmentation(
    config: Config,
    labels: tuple[Path, ...],
    folders: tuple[Path, ...],
    photos: Path | None,
    survey: bool,
    plots: Path | None,
    as_json: bool,
) -> None:
    """Score outlines and counts.

    LABELS are COCO or VIA files, or folders: YOLO's, one with `masks`, or SealID's. A folder of
    photos without labels counts as having no seals. The dated photos of a folder are taken as one
    fixed camera's, as `edge run` takes them.

    \b
    Example:
      edge eval segmentation val.json stones --model our-rcnn --plots plots
    """
    labelled = [photo for path in labels for photo in read_labels(path, photos)]
    named = {"in use": config.segmenter} | {str(folder): folder for folder in folders}
    results = compare_segmenters(config, named, labelled, survey)
    if as_json:
        for name, (_, scores) in results.items():
            say_json({"model": name} | asdict(scores))
    else:
        say_scores({name: scores for name, (_, scores) in results.items()})
    if plots:
        from edge.evaluate.plots import save_plots

        click.echo(f"Plots: {', '.join(map(str, save_plots(results, plots)))}", err=True)


@evaluate.command()
@json_option
@with_config()
def record(config: Config, as_json: bool) -> None:
    """Show how seal-edge has done on your photos, by what your reviewers decided.

    It gives how often the first candidate was right, the false seals and the missed seals, for
    each model and with 95% intervals. The Record page offers the frames to check.

    \b
    Example:
      edge eval record
    """
    with open_workspace(config, must_exist=True) as workspace:
        measured = measure_record(workspace.store)
    if as_json:
        say_json(asdict(measured))
        return
    say("\n\n".join(map(_paragraph, figures_of(measured))) or NOTHING_YET)


def _paragraph(figure: Figure) -> str:
    interval = f" ({figure.interval})" if figure.interval else ""
    lines = [f"{figure.title}: {figure.value}{interval}", *figure.basis]
    if figure.to_check:
        lines.append(f"The Record page has {counted(figure.to_check, 'frame')} to check.")
    return "\n  ".join([*lines, figure.model])


def compare_segmenters(
    config: Config, folders: dict[str, Path], photos: Sequence[LabelledPhoto], survey: bool = False
) -> dict[str, tuple[list[Comparison], SegmentationScores]]:
    results = {}
    with Workers.of(config) as workers:
        for name, folder in folders.items():
            models = replace(Models.of(config), segmenter=folder)
            comparing = compare_with_labels(workers, models, photos, survey)
            scored = list(tracked(comparing, name, len(photos)))
            results[name] = scored, score_segmentation(scored, models.make_segmenter().threshold)
    return results


def say_scores(scores: dict[str, SegmentationScores]) -> None:
    def shown(value: float | None) -> object:
        return f"{value:.3f}" if isinstance(value, float) else value

    rows = (
        (title, *(shown(getattr(model, key)) for model in scores.values()))
        for key, title in _MEASURES.items()
    )
    say_table(("Measure", *scores), rows)
    if accepted := max(model.accepted_outlines for model in scores.values()):
        say(_ACCEPTED.format(accepted))


@evaluate.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@cut_outs_option
@click.option(
    "--method", "methods", multiple=True, type=click.Choice(METHODS), help="Score only this method."
)
@click.option("--turn", default=0.0, help="Turn each query by so many degrees.")
@click.option("--scale", default=1.0, type=click.FloatRange(0.05, 1), help="Shrink each query.")
@click.option(
    "--open-set",
    is_flag=True,
    help="Also judge the verdicts, with a third of the individuals left out.",
)
@json_option
@with_config("segmenter", "hardnet", "workers")
def reid(config: Config, paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Score identification: how often the right seal is among the first 1, 3 and 5 candidates.

    A seal that cannot be identified counts as a miss.

    PATHS are the known seals and then the photos to test, each as `edge enroll` takes them. You
    can also give one folder that holds `database` and `query`, or SealID's folder.

    \b
    Example:
      edge eval reid known-seals later-photos
    """
    patches = sealid.find_part(paths[0], "patches")
    only_patches = patches and not sealid.find_part(paths[0], "full images")
    rows = [] if only_patches else list(_reid_rows(config, paths, **options))
    for name, extracted in (("patches", False), ("pattern patches", True)) if patches else ():
        scores = score_ranks(*rank_patches(Models.of(config), patches or Path(), extracted))
        rows.append({"method": "hardnet alone", "photos": name} | asdict(scores))
    if as_json:
        for row in rows:
            say_json(row)
        return
    say_table(_REID_HEADINGS, map(_reid_cells, rows))
    for row in rows:
        if counts := row.get("open_set"):
            # Each count's name starts with that of its total: strangers, or known.
            shares = {key: _share(counts[key], counts[key.partition("_")[0]]) for key in counts}
            say(_OPEN_SET.format_map(row | shares))


def _reid_rows(
    config: Config,
    paths: Sequence[Path],
    cut_outs: bool,
    methods: tuple[Method, ...],
    turn: float,
    scale: float,
    open_set: bool,
) -> Iterator[dict[str, Any]]:
    sets = read_sets(paths, cut_outs)
    with Workers.of(config) as workers:
        for method in methods or METHODS:
            models = replace(Models.of(config), method=method)
            for photos in sets:
                describe = partial(_described, workers, models, photos.preparation)
                database, queries = describe(photos.database), describe(photos.queries, turn, scale)
                ranked = tracked(rank_queries(models, database, queries), "Matching", len(queries))
                scores = score_ranks([name for name, _ in queries], list(ranked))
                row = {"method": method, "photos": photos.name} | asdict(scores)
                if open_set:
                    row["open_set"] = asdict(score_open_set(models, database, queries))
                yield row


def _described(
    workers: Workers,
    models: Models,
    preparation: Preparation,
    entries: list[Entry],
    turn: float = 0,
    scale: float = 1,
) -> list[Described]:
    outcomes = workers.each(partial(describe_entry, models, preparation, turn, scale), entries)
    described = []
    for entry, outcome in tracked(outcomes, f"Describing ({models.method})", len(entries)):
        if isinstance(outcome, UnreadableError):
            raise EdgeError(f"{entry.file}: {outcome}")
        described.append((name_key(entry.individual), outcome))
    return described


def _reid_cells(row: dict[str, Any]) -> tuple[object, ...]:
    plain = (row[key] for key in ("method", "photos", "queries", "declined"))
    tops = (_share(row[top], row["queries"]) for top in _TOPS)
    return *plain, *tops, f"{row['top1_by_individual']:.1%}"


def _share(count: int, of: int) -> str:
    return f"{count:,} ({count / max(1, of):.1%})"
