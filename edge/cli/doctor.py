"""`edge doctor`."""

import click

from edge.cli.console import say
from edge.cli.settings import with_config
from edge.config import Config
from edge.service.checkup import check_up


@click.command()
@with_config("host", "port")
def doctor(config: Config) -> None:
    """Check models, folders, permissions, disk space and the port, and say what to mend.

    \b
    Example:
      edge doctor
    """
    wrong = False
    for check in check_up(config):
        say(f"{'FAIL' if check.remedy else 'ok':4}  {check.subject}: {check.detail}")
        if check.remedy:
            say(f"      {check.remedy}")
            wrong = True
    if wrong:
        raise SystemExit(1)
