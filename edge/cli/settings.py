"""Options that say where the data is and which models to use, gathered into a `Config`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from edge.cli.options import FOLDER, config_option, data_option
from edge.config import METHODS, SamplingDesign, load_config, overridden

_MODEL_OPTIONS = {
    "segmenter": click.option("--segmenter", type=FOLDER, help="A segmenter's model folder."),
    "hardnet": click.option("--hardnet", type=FOLDER, help="A HardNet's model folder."),
    "method": click.option("--method", type=click.Choice(METHODS), help="How to identify."),
    "threshold": click.option(
        "--threshold", type=click.FloatRange(0, 1), help="Least score of a detection."
    ),
    "workers": click.option("--workers", type=click.IntRange(1, 256), help="Processes to use."),
}
_OTHER_OPTIONS = {
    "host": click.option(
        "--host", help="The address to listen on. Beyond loopback it needs a password."
    ),
    "port": click.option("--port", type=click.IntRange(0, 65535), help="[default: 9464]"),
    "title": click.option("--title", help="For Camtrap DP: the project's title."),
    "contact": click.option("--contact", help="For Camtrap DP: a contact person's name."),
    "sampling_design": click.option(
        "--sampling-design",
        type=click.Choice(get_args(SamplingDesign), case_sensitive=False),
        help="For Camtrap DP.",
    ),
}
Callback = Callable[..., None]


def given_data(data: Path | None) -> Path | None:
    """--data may come before or after the command's name."""
    return data or click.get_current_context().find_root().params.get("data")


def with_config(*overrides: str) -> Callable[[Callback], Callback]:
    """The command gets `config` first, and an option for each of the `overrides`."""

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def configured(data: Path | None, config_file: Path | None, **options: Any) -> None:
            named = config_file or click.get_current_context().find_root().params.get("config_file")
            given = {name: value for name in overrides if (value := options.pop(name)) is not None}
            config = load_config(given_data(data), named)
            command(overridden(config, given), **options)

        callback: Callback = configured
        for option in (
            *((_MODEL_OPTIONS | _OTHER_OPTIONS)[name] for name in reversed(overrides)),
            config_option,
            data_option,
        ):
            callback = option(callback)
        return callback

    return decorate


with_models = with_config(*_MODEL_OPTIONS)
with_server = with_config("host", "port", *_MODEL_OPTIONS)
