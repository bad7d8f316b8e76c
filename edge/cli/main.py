"""The `edge` command. A subcommand's code is imported only when it runs."""

import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from edge.cli.options import config_option, data_option
from edge.errors import in_plain_words
from edge.text import printable

# Name: where it is, and its line in `edge --help`.
COMMANDS = {
    "demo": ("edge.cli.demo", "Try the whole job on a card of computer-drawn seals."),
    "enroll": ("edge.cli.enroll", "Add known seals to the catalogue."),
    "catalogue": ("edge.cli.catalogue", "Look after the known seals, or compare a partner's."),
    "run": ("edge.cli.run", "Import photos, count the seals and propose who they are."),
    "status": ("edge.cli.status", "Say whether each card is safe to wipe."),
    "close": ("edge.cli.status", "Stop waiting for a card that will never return."),
    "detect": ("edge.cli.detect", "Count and outline seals, and store nothing."),
    "identify": ("edge.cli.detect", "Propose who the seals are, and store nothing."),
    "watch": ("edge.cli.serve", "Import and analyse each card that arrives, until stopped."),
    "serve": ("edge.cli.serve", "Serve the review pages."),
    "report": ("edge.cli.report", "Write the season's results to files."),
    "stations": ("edge.cli.stations", "List the stations, or load them from a file."),
    "assign": ("edge.cli.assign", "Move an import, or a part of it, to a station."),
    "withdraw": ("edge.cli.assign", "Leave an import out of every count and report."),
    "set-time": ("edge.cli.times", "Correct a clock from one photo's true time."),
    "shift-clock": ("edge.cli.times", "Correct capture times by a length of time."),
    "set-details": ("edge.cli.times", "Give photos their date, place or photographer."),
    "retry": ("edge.cli.redo", "Try failed photos again."),
    "reanalyse": ("edge.cli.redo", "Bring results up to date after a change of model."),
    "learn": ("edge.cli.learn", "Learn from people's decisions, or undo what was learned."),
    "use": ("edge.cli.use", "Put a model folder to use."),
    "compare": ("edge.cli.compare", "Draw the matched keypoints between two photos."),
    "doctor": ("edge.cli.doctor", "Check the set-up, and say how to mend it."),
    "deploy": ("edge.cli.deploy", "Install the service, card mounting and dashboards."),
    "backup": ("edge.cli.copies", "Copy the database and the photos to a second disk."),
    "restore": ("edge.cli.copies", "Rebuild the data folder from a backup."),
    "verify": ("edge.cli.copies", "Check that no archived file is damaged."),
    "merge": ("edge.cli.copies", "Add another machine's data to this machine's."),
    "bench": ("edge.cli.bench", "Measure how fast this machine analyses photos."),
    "eval": ("edge.cli.evaluate", "Measure the models' accuracy on your own photos."),
    "train": ("edge_export.cli.train", "Fit a model to your own photos."),
    "export": ("edge_export.cli.convert", "Convert a PyTorch model into a model folder."),
}


class _LazyGroup(click.Group):
    def main(self, args: Any = None, *more: Any, **options: Any) -> Any:
        """A seal's name may be in any script, whatever the locale of a shell or a cron job."""
        if args is None and sys.getfilesystemencoding() != "utf-8":
            os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
        # Idle threads of OpenBLAS spin for 2 to this power of cycles, by default about 0.1 s.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(args, *more, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        from edge.cli.numbers import read_numbers_plainly

        members = vars(import_module(COMMANDS[cmd_name][0])).values()
        commands = (member for member in members if isinstance(member, click.Command))
        command = next(command for command in commands if command.name == cmd_name)
        read_numbers_plainly(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            if plain := in_plain_words(error):
                raise click.ClickException(printable(str(plain))) from None
            raise


@click.group(
    cls=_LazyGroup,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="seal-edge")
@data_option
@config_option
def edge(**_: Any) -> None:
    """Count, outline and identify ringed seals in trail-camera photos."""
