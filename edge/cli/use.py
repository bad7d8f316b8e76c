"""`edge use`."""

from pathlib import Path

import click

from edge.analysis.models import Models
from edge.cli.console import say
from edge.cli.options import FOLDER
from edge.cli.settings import with_config
from edge.config import Config, save_settings
from edge.durable import copy_durably
from edge.inference.manifest import KINDS
from edge.inference.model import open_any_model
from edge.store import refits


@click.command()
@click.argument("folder", required=False, type=FOLDER)
@click.option(
    "--default",
    "kind",
    type=click.Choice(list(KINDS)),
    help="Go back to the installed model of this kind.",
)
@with_config()
def use(config: Config, folder: Path | None, kind: str | None) -> None:
    """Use the model in FOLDER from now on, in commands and in the service.

    Without FOLDER, list the models in use.

    \b
    Example:
      edge use our-rcnn
    """
    config.data.mkdir(parents=True, exist_ok=True)
    if kind:
        save_settings(config.data, {kind: None})
    if folder:
        model = open_any_model(folder)
        # A copy, since the service may not be able to read the user's own folders.
        place = Path("models") / f"{model.manifest.kind}-{model.manifest.version}"
        if not (config.data / place).exists() or not folder.samefile(config.data / place):
            for file in filter(Path.is_file, folder.iterdir()):
                copy_durably(file, config.data / place / file.name)
        kind = model.manifest.kind
        save_settings(config.data, {kind: str(place)})
    if not kind:
        for name, model in Models.of(config).in_use().items():
            manifest = model.manifest
            say(f"{name}: {manifest.origin.architecture}, {manifest.version}, in {model.folder}")
        if refit := refits.model_in_use(config.data):
            say(f"refit: {refit.sha256[:12]}, of judge {refit.judge[:12]}. See `edge learn --show`")
        return
    only = " by the norppa method" if kind in ("pattern", "affnet") else ""
    say(
        f"This {kind} is used{only} from now on. `edge reanalyse` brings earlier results up to date"
    )
