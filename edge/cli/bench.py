"""`edge bench`."""

import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import click
import numpy as np

from edge.analysis.once import import_cards
from edge.analysis.worker import still_working
from edge.analysis.workers import Workers
from edge.catalogue.enrolment import enroll_from
from edge.cli.console import say, say_json, say_table
from edge.cli.options import FOLDER, json_option
from edge.cli.settings import with_models
from edge.config import Config
from edge.errors import EdgeError, UnreadableError
from edge.intake.plan import cards_in
from edge.intake.workspace import Workspace
from edge.media.listing import find_photos
from edge.media.pixels import read_picture
from edge.progress import tracked
from edge.render.card import catalogue_shots, shoot
from edge.render.scene import render_scene
from edge.render.seal import Pose, render_seal
from edge.render.season import plan_visits, shoot_day
from edge.review.workspace import open_workspace
from edge.store import tallies

_STATIONS = 2
_STAGES = ("segment", "describe", "match", "archive_and_store")
_SEASON = 860_000  # photos


@click.command()
@click.argument("card", required=False, type=FOLDER)
@click.option(
    "--photos", "count", default=400, type=click.IntRange(16, 10_000), help="How many to draw."
)
@json_option
@with_models
def bench(config: Config, card: Path | None, count: int, as_json: bool) -> None:
    """Time the whole job on CARD, or else on computer-drawn photos. Your data is left alone.

    \b
    Example:
      edge bench
    """
    config.data.mkdir(parents=True, exist_ok=True)
    # On the data folder's own disk, since archiving is part of the job.
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=config.data) as name:
        scratch = Path(name)
        config = config.model_copy(update={"data": scratch / "data", "archive": None})
        with open_workspace(config) as workspace:
            with Workers.of(config) as workers:
                list(workers.each(shoot, catalogue_shots(scratch / "known")))
                bursts = count // _STATIONS // 2
                days = [] if card else [(scratch, site, bursts) for site in range(_STATIONS)]
                list(tracked(workers.each(_render_day, days), "Rendering", len(days)))
            enroll_from(workspace, scratch / "known", cut_outs=False)
            figures = _timed_run(workspace, card or scratch / "card")
    if as_json:
        say_json(figures)
        return
    stages = {stage.replace("_", " "): figures[f"{stage}_ms"] for stage in _STAGES}
    total = sum(stages.values())
    rows = [(stage, f"{ms:.1f}", f"{ms / total:.0%}") for stage, ms in stages.items()]
    say_table(("Stage", "ms of one core for a photo", "Share"), rows)
    rate, limit = figures["photos_a_second"], 1000 * config.workers / figures["decode_ms"]
    say(
        f"\n{rate:.1f} photos a second with {config.workers} workers. Decoding alone would allow"
        f" {limit:.0f}."
    )
    say(f"A season of {_SEASON:,} such photos takes {_SEASON / rate / 3600:.1f} hours.")


def _render_day(day: tuple[Path, int, int]) -> None:
    scratch, site, bursts = day
    folder = scratch / f"card/Station-{site}"
    rng = np.random.default_rng(site)
    seals = [render_seal(individual, Pose.random(rng), 640, rng) for individual in range(3)]
    shore = render_scene(site, (1280, 960), [], rng).pixels
    for _ in shoot_day(folder, shore, plan_visits(seals, bursts, rng), bursts, site):
        still_working()


def _timed_run(workspace: Workspace, card: Path) -> dict[str, float]:
    seconds = defaultdict[str, float](float)

    def observe(stage: str, spent: float, _: int) -> None:
        seconds[stage] += spent

    started, processor_before = time.perf_counter(), time.process_time()
    with Workers.of(workspace.config) as workers:
        import_cards(workspace, workers, cards_in(workspace, [card], None, False), False, observe)
    elapsed, processor = time.perf_counter() - started, time.process_time() - processor_before
    if not (photos := tallies.photos_by_status(workspace.store).total()):
        raise EdgeError(f"found no photos in {card}")
    seconds["archive_and_store"] = max(0, processor - seconds["match"])
    figures = {"photos": photos, "photos_a_second": photos / elapsed, "decode_ms": _decode_ms(card)}
    return figures | {f"{stage}_ms": 1000 * seconds[stage] / photos for stage in _STAGES}


def _decode_ms(card: Path) -> float:
    times = []
    for path in list(find_photos([card]))[:20]:
        started = time.thread_time()
        with suppress(UnreadableError):
            read_picture(path, scale=0)
            times.append(time.thread_time() - started)
    return 1000 * float(np.median(times or [np.nan]))
