"""Options that say where the data is and which models to use, gathered into a `Config`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from edge.cli.options import FOLDER, config_option, data_option
from edge.config import METHODS, SamplingDesign, load_config, overridden

_OPTIONS: dict[str, tuple[Any, str]] = {  # by setting: the option's type and its help
    "segmenter": (FOLDER, "A segmenter's model folder."),
    "hardnet": (FOLDER, "A HardNet's model folder."),
    "method": (click.Choice(METHODS), "The method of identification."),
    "threshold": (click.FloatRange(0, 1), "The lowest score at which a seal counts."),
    "workers": (click.IntRange(1, 256), "How many processes analyse photos."),
    "host": (str, "The address to listen on. If other machines can reach it, set a password."),
    "port": (click.IntRange(0, 65535), "The port to listen on.  [default: 9464]"),
    "title": (str, "The project's title, for Camtrap DP and the annual report."),
    "contact": (str, "For Camtrap DP: a contact person's name."),
    "sampling_design": (click.Choice(get_args(SamplingDesign), False), "For Camtrap DP."),
}
_OF_MODELS = ("segmenter", "hardnet", "method", "threshold", "workers")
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
        for name in reversed(overrides):
            kind, help_text = _OPTIONS[name]
            flag = f"--{name.replace('_', '-')}"
            callback = click.option(flag, type=kind, help=help_text)(callback)
        return data_option(config_option(callback))

    return decorate


with_models = with_config(*_OF_MODELS)
with_server = with_config("host", "port", *_OF_MODELS)
