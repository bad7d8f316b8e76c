"""`edge deploy`."""

import os
from pathlib import Path

import click

from edge.cli.console import say
from edge.cli.options import NEW_FOLDER
from edge.errors import EdgeError
from edge.service.install import activate, install_files, is_running_systemd


@click.command()
@click.option(
    "--user",
    "members",
    multiple=True,
    envvar="SUDO_USER",
    help="An account that may use the data.  [default: whoever ran sudo]",
)
@click.option("--root", type=NEW_FOLDER, help="Write the files here, and start nothing.")
def deploy(members: tuple[str, ...], root: Path | None) -> None:
    """Install and start the service, card mounting, alert rules and dashboards.

    Run it again after an upgrade, or after changing `archive` in /etc/seal-edge/config.yaml.

    \b
    Example:
      sudo /opt/seal-edge/bin/edge deploy
    """
    if not root and os.geteuid():
        raise EdgeError(
            "this changes the system, so run it with sudo. To see the files first: --root DIR"
        )
    for path in install_files(root or Path("/")):
        say(f"Wrote {path}")
    if root:
        return
    for command in activate(members):
        say(f"Running {command}")
    when = "is running" if is_running_systemd() else "starts at the next boot"
    say(
        f"\nThe service {when}. Log in again to join its group, then plug in a card and open http://127.0.0.1:9464"
    )
