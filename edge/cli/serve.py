"""`edge watch` and `edge serve`."""

from pathlib import Path

import click

from edge.cli.options import NEW_FOLDER, in_place_option
from edge.cli.settings import with_server
from edge.config import Config
from edge.service.service import Service


@click.command()
@click.argument("folders", nargs=-1, type=NEW_FOLDER)
@in_place_option
@with_server
def watch(config: Config, folders: tuple[Path, ...], in_place: bool) -> None:
    """Import and analyse every card or folder that appears under FOLDERS, until stopped.

    One port serves the review pages, /metrics and /healthz.

    \b
    Example:
      edge watch /media/cards ~/inbox
    """
    if not (folders or config.watch):
        raise click.UsageError("name a folder to watch, or set `watch` in the config file")
    Service(config, folders or config.watch, in_place).run()


@click.command()
@with_server
def serve(config: Config) -> None:
    """Serve the review pages, until stopped.

    \b
    Example:
      edge serve --port 8000
    """
    Service(config).run()
