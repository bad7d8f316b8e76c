"""`edge catalogue`: look after the known seals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from edge.catalogue.entries import Hints
from edge.catalogue.partners import compare_with_partner
from edge.cli.console import SOME_FILES_FAILED, say, say_json, say_table
from edge.cli.enroll import as_pairs, source_options, warn_of
from edge.cli.options import NEW_FOLDER, by_option, json_option
from edge.cli.settings import with_config, with_models
from edge.config import Config
from edge.reports.partners import PARTNERS_FOLDER, write_comparison
from edge.review.upkeep import Catalogue
from edge.review.workspace import open_workspace
from edge.store import decisions
from edge.text import counted, folder_name
from edge.vocabulary import KNOWN_VIEWS

_ID = click.IntRange(1, 10**15)
_new_option = click.option("--new", is_flag=True, help="The name is that of a new individual.")


@click.group("catalogue")
def group() -> None:
    """Look after the known seals. Each change has a history, and can be undone.

    \b
    Example:
      edge catalogue show Phs001
    """


@group.command("list")
@json_option
@with_config()
def list_individuals(config: Config, as_json: bool) -> None:
    """List the known seals.

    \b
    Example:
      edge catalogue list --json
    """
    with _opened(config) as catalogue:
        seals, next_name = catalogue.individuals(), catalogue.next_name()
    if as_json:
        for seal in seals:
            say_json(asdict(seal))
        return
    rows = []
    for seal in seals:
        aliases, death = ", ".join(seal.aliases), seal.details.get("death")
        rows.append((seal.name, aliases, seal.sex, seal.birth_year, death, seal.sightings))
    say_table(("Name", "Also", "Sex", "Born", "Death", "Sightings"), rows)
    say(counted(len(seals), "individual") + (f". The next is {next_name}" if next_name else ""))


@group.command()
@click.argument("name")
@with_config()
def show(config: Config, name: str) -> None:
    """Show a seal's details, its photos with their numbers, and its history.

    \b
    Example:
      edge catalogue show Phs001
    """
    with _opened(config) as catalogue:
        seal, photos = catalogue.individual(name), catalogue.photos(name)
        history = catalogue.history(name)
    say(seal.name + (f", also {', '.join(seal.aliases)}" if seal.aliases else ""))
    for field, value in seal.details.items():
        say(f"  {field}: {value}")
    if missing := [view for view in KNOWN_VIEWS if all(photo.view != view for photo in photos)]:
        say(f"  Missing views: {', '.join(missing)}")
    if photos:
        rows = (
            (photo.id, photo.view, photo.taken_at and photo.taken_at[:10], photo.source_path)
            for photo in photos
        )
        say_table(("Photo", "View", "Date", "From"), rows)
    if history:
        log = (
            (row.id, row.made_at[:16], row.made_by, row.summary, row.undone_by) for row in history
        )
        say_table(("Decision", "When (UTC)", "Who", "What", "Undone by"), log)


@group.command()
@click.argument("name")
@click.argument("fields", nargs=-1, required=True, metavar="FIELD=VALUE...", callback=as_pairs)
@by_option
@with_config()
def edit(config: Config, name: str, fields: dict[str, str], by: str) -> None:
    """Set sex, birth_year, death, mother, notes or a field of your own. FIELD= clears a field.

    \b
    Example:
      edge catalogue edit Phs001 sex=female mother=Phs014 "Flipper tag=red 31"
    """
    _decide(config, lambda catalogue: catalogue.edit(name, fields, by=by))


@group.command()
@click.argument("name")
@click.argument("new_name")
@by_option
@with_config()
def rename(config: Config, name: str, new_name: str, by: str) -> None:
    """Give a seal another name. The former name still finds it.

    \b
    Example:
      edge catalogue rename Lumi Phs014
    """
    _decide(config, lambda catalogue: catalogue.rename(name, new_name, by))


@group.command()
@click.argument("name")
@click.argument("into")
@by_option
@with_config()
def merge(config: Config, name: str, into: str, by: str) -> None:
    """Say that NAME is the same seal as INTO, whose name stays.

    \b
    Example:
      edge catalogue merge Phs377 Phs014
    """
    _decide(config, lambda catalogue: catalogue.merge(name, into, by))


@group.command("keep-apart")
@click.argument("names", nargs=2)
@by_option
@with_config()
def keep_apart(config: Config, names: tuple[str, str], by: str) -> None:
    """Say that two likely duplicates are two seals.

    \b
    Example:
      edge catalogue keep-apart Phs377 Phs014
    """
    _decide(config, lambda catalogue: catalogue.keep_apart(*names, by))


@group.command()
@click.argument("photo", type=_ID)
@click.argument("name")
@_new_option
@by_option
@with_config()
def move(config: Config, photo: int, name: str, new: bool, by: str) -> None:
    """Say whose a catalogue photo is. `edge catalogue show` gives its number.

    \b
    Example:
      edge catalogue move 212 Phs014
    """
    _decide(config, lambda catalogue: catalogue.move_photo(photo, name, by, new))


@group.command()
@click.argument("photo", type=_ID)
@by_option
@with_config()
def remove(config: Config, photo: int, by: str) -> None:
    """Take a photo out of the catalogue. Its file stays in the archive.

    \b
    Example:
      edge catalogue remove 212
    """
    _decide(config, lambda catalogue: catalogue.remove_photo(photo, by))


@group.command()
@click.argument("photo", type=_ID)
@click.argument("view")
@by_option
@with_config()
def view(config: Config, photo: int, view: str, by: str) -> None:
    """Say which view a catalogue photo shows: left, right, belly, back or unknown.

    \b
    Example:
      edge catalogue view 212 left
    """
    _decide(config, lambda catalogue: catalogue.set_view(photo, view, by))


@group.command()
@with_config()
def waiting(config: Config) -> None:
    """List the enrolled photos that wait for you to pick the seal.

    \b
    Example:
      edge catalogue waiting
    """
    with _opened(config) as catalogue:
        photos = catalogue.waiting()
    for photo in photos:
        say(f"{photo.id}: {photo.individual}, {photo.source_path}: {photo.reason}")
        for place, outline in enumerate(photo.outlines, 1):
            (left, top), (right, bottom) = outline.min(0).astype(int), outline.max(0).astype(int)
            say(f"    seal {place}: {right - left} x {bottom - top} px at {left}, {top}")
    say(f"Waiting: {counted(len(photos), 'photo')}")


@group.command()
@click.argument("waiting", type=_ID)
@click.argument("seal", type=click.IntRange(0))
@click.option("--name", default="", help="The seal is this individual instead.")
@_new_option
@by_option
@with_config()
def pick(config: Config, waiting: int, seal: int, name: str, new: bool, by: str) -> None:
    """Say which seal is meant in a waiting photo.

    WAITING and SEAL are numbers from `edge catalogue waiting`. SEAL 0 leaves the photo out.

    \b
    Example:
      edge catalogue pick 31 2
    """
    if seal:
        _decide(config, lambda catalogue: catalogue.pick(waiting, seal, by, name, new))
    else:
        _decide(config, lambda catalogue: catalogue.leave_out(waiting, by))


@group.command()
@with_models
def doubts(config: Config) -> None:
    """List the likely duplicates and the likely misfiled photos.

    \b
    Example:
      edge catalogue doubts
    """
    with _opened(config) as catalogue:
        standing = catalogue.doubts()
    for doubt in standing:
        say(f"{doubt} (photos {doubt.photo.id} and {doubt.other.id})")
    say(f"{counted(len(standing), 'doubt')}. `edge serve` shows each side by side.")


@group.command()
@click.argument("sighting")
@click.option("--notes", help="An empty text clears them.")
@click.option("--tags", help="Separated by commas. They replace the earlier tags.")
@by_option
@with_config()
def note(config: Config, sighting: str, notes: str | None, tags: str | None, by: str) -> None:
    """Give a SIGHTING notes or tags. Name it as the reports or the review page do.

    \b
    Example:
      edge catalogue note 57 --tags "pup, moulting"
    """
    _decide(config, lambda catalogue: catalogue.annotate(sighting, by, notes, tags))


@group.command()
@click.argument("decision", type=_ID)
@by_option
@with_config()
def undo(config: Config, decision: int, by: str) -> None:
    """Take a change back, by the number that it was given.

    \b
    Example:
      edge catalogue undo 88
    """
    with _opened(config) as catalogue:
        say(f"Undone: {catalogue.undo(decision, by)}")


@group.command()
@source_options
@click.option("--output", type=NEW_FOLDER, help="Write the result here, not for the pages.")
@with_models
def compare(
    config: Config,
    source: Path,
    cut_outs: bool,
    columns: dict[str, str],
    layout: str | None,
    keyword: str | None,
    output: Path | None,
) -> None:
    """Find the animals that a partner's catalogue shares with yours, which stays as it is.

    SOURCE is anything that `edge enroll` takes.

    \b
    Example:
      edge catalogue compare /media/stick/ladoga-2026 --output shared
    """
    partner = source.resolve().name
    with open_workspace(config, must_exist=True) as workspace:
        result = compare_with_partner(workspace, source, cut_outs, Hints(columns, layout, keyword))
    folder = output or config.data / PARTNERS_FOLDER / folder_name(partner)
    write_comparison(result, partner, folder)
    warn_of(result.ledger)
    if result.shared:
        rows = (
            (animal.theirs, animal.ours, animal.verdict, f"{animal.score:.2f}", animal.keypoints)
            for animal in result.shared
        )
        say_table(("Theirs", "Ours", "Shared", "Score", "Matched keypoints"), rows)
    likely = len({animal.theirs for animal in result.shared if animal.verdict == "likely"})
    theirs = counted(result.individuals, "individual")
    say(f"Of their {theirs}, {likely:,} likely shared. See {folder}")
    if any(line.needs_a_person for line in result.ledger):
        raise SystemExit(SOME_FILES_FAILED)


@contextmanager
def _opened(config: Config) -> Iterator[Catalogue]:
    with open_workspace(config, must_exist=True) as workspace:
        yield Catalogue(workspace)


def _decide(config: Config, change: Callable[[Catalogue], int]) -> None:
    with open_workspace(config, must_exist=True) as workspace:
        made = decisions.get_decision(workspace.store, change(Catalogue(workspace)))
    if made:
        say(f"{made.summary}. To take it back: edge catalogue undo {made.id}")
