"""The `edge` command. A subcommand's code is imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from edge.errors import EdgeError
from edge.text import printable

# Name: where it is, and its line in `edge --help`.
COMMANDS = {
    "train": ("edge_export.cli.train", "Fit a model to your own photos."),
    "export": ("edge_export.cli.convert", "Convert a PyTorch model into a model folder."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(COMMANDS[cmd_name][0]), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (EdgeError, OSError) as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(
    cls=_LazyGroup,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="seal-edge")
def edge() -> None:
    """Count, outline and identify ringed seals in trail-camera photos."""
