"""`edge set-time`, `edge shift-clock` and `edge set-details`."""

from collections.abc import Callable
from datetime import timedelta

import click

from edge.analysis.once import catch_up
from edge.cli.console import say
from edge.cli.options import by_option, import_argument
from edge.cli.settings import with_config
from edge.config import Config
from edge.parsing.typed import parse_shift
from edge.review import times
from edge.review.reviewer import Reviewer, found
from edge.review.workspace import open_workspace
from edge.store import decisions
from edge.text import tidy_name

_first_option = click.option("--from", "first", help="The first photo to correct, by its name.")
_last_option = click.option("--to", "last", help="The last photo to correct.")


@click.command("set-time")
@import_argument
@click.argument("photo")
@click.argument("words", metavar="TIME", nargs=-1, required=True)
@_first_option
@_last_option
@by_option
@with_config()
def set_time(
    config: Config,
    import_id: int,
    photo: str,
    words: tuple[str, ...],
    first: str | None,
    last: str | None,
    by: str,
) -> None:
    """Say when one PHOTO was really taken. The photos with the same wrong clock are corrected too.

    The correction reaches from the clock's last jump before PHOTO to its first jump after PHOTO.
    No file is rewritten, and the History page can undo the correction.

    \b
    Example:
      edge set-time 12 IMG_0412.JPG 2026-05-23 12:00
    """
    when = times.read_time(" ".join(words))

    def correct(reviewer: Reviewer) -> int:
        photo_id = times.photo_named(reviewer.store, import_id, photo)
        return times.set_time(reviewer, photo_id, when, first, last)

    _decide(config, by, correct)


@click.command(
    "shift-clock",
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@import_argument
@click.argument("shift", type=parse_shift)
@_first_option
@_last_option
@by_option
@with_config()
def shift_clock(
    config: Config, import_id: int, shift: timedelta, first: str | None, last: str | None, by: str
) -> None:
    """Correct capture times by SHIFT, such as +12h or -1d2h30m. No photo is rewritten.

    A shift replaces any earlier shift, so 0 restores the camera's own times.

    \b
    Example:
      edge shift-clock 12 +12h --from IMG_0412.JPG
    """
    _decide(config, by, lambda reviewer: times.shift_clock(reviewer, import_id, shift, first, last))


@click.command("set-details")
@import_argument
@click.argument("photos", metavar="[PHOTO]...", nargs=-1)
@click.option("--date", default="", help="The date, with or without a time of day.")
@click.option("--place", default="", help="The name of the place.")
@click.option("--position", default="", metavar="LAT,LON", help="The position, in decimal degrees.")
@click.option("--photographer", default="", help="Who took the photos.")
@by_option
@with_config()
def set_details(
    config: Config,
    import_id: int,
    photos: tuple[str, ...],
    date: str,
    place: str,
    position: str,
    photographer: str,
    by: str,
) -> None:
    """Give photos their date, place or photographer.

    If you name no PHOTO, this applies to all undated photos of the import.

    \b
    Example:
      edge set-details 14 seal.jpg --date 2026-05-23 --place Kotaluoto --photographer NAME
    """
    details = times.read_details(date, place, position, photographer)

    def give(reviewer: Reviewer) -> int:
        chosen = times.named_or_undated(reviewer.store, import_id, photos)
        return times.give_details(reviewer, chosen, details)

    _decide(config, by, give)


def _decide(config: Config, by: str, decide: Callable[[Reviewer], int]) -> None:
    with open_workspace(config, must_exist=True) as workspace:
        decision_id = decide(Reviewer(workspace.store, tidy_name(by)))
        workspace.move_files()
        catch_up(workspace)
        say(found(decisions.get_decision(workspace.store, decision_id), "decision").summary)
