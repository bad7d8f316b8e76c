"""Arguments and options that several commands share."""

import getpass
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)

paths_argument = click.argument("paths", nargs=-1, required=True, type=EXISTING)
import_argument = click.argument("import_id", metavar="IMPORT", type=int)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
data_option = click.option("--data", type=NEW_FOLDER, help="The data folder (or EDGE_DATA).")
config_option = click.option("--config", "config_file", type=FILE, help="A YAML file of settings.")
by_option = click.option(
    "--by", default=getpass.getuser, help="Your name, for the History page.  [default: user name]"
)
photos_option = click.option(
    "--photos", type=FOLDER, help="Where the photos are, if not beside the labels."
)
in_place_option = click.option(
    "--in-place", is_flag=True, help="Analyse the files where they are. Make no copy."
)
cut_outs_option = click.option(
    "--cut-outs", is_flag=True, help="Each photo shows one animal, cropped or on black."
)


def output_option(help_text: str) -> Callable[[Command], Command]:
    return click.option("--output", required=True, type=NEW_FOLDER, help=help_text)
