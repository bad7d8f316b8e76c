"""Put the files of deploy/ in place, and start the service."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from edge.config import SYSTEM_CONFIG, settings_in
from edge.errors import EdgeError

GROUP = "seal-edge"
PLACES = {
    "systemd/config.yaml": str(SYSTEM_CONFIG),
    "systemd/seal-edge.service": "/etc/systemd/system/seal-edge.service",
    "systemd/seal-edge-card@.service": "/etc/systemd/system/seal-edge-card@.service",
    "systemd/sysusers.conf": "/etc/sysusers.d/seal-edge.conf",
    "systemd/tmpfiles.conf": "/etc/tmpfiles.d/seal-edge.conf",
    "udev/99-seal-edge.rules": "/etc/udev/rules.d/99-seal-edge.rules",
    "udev/card": "/usr/local/lib/seal-edge/card",
    "prometheus/prometheus.yml": "/etc/seal-edge/prometheus/prometheus.yml",
    "prometheus/alerts.yml": "/etc/seal-edge/prometheus/alerts.yml",
    "grafana/datasources.yaml": "/etc/grafana/provisioning/datasources/seal-edge.yaml",
    "grafana/dashboards.yaml": "/etc/grafana/provisioning/dashboards/seal-edge.yaml",
    "grafana/detections.json": "/usr/local/share/seal-edge/dashboards/detections.json",
    "grafana/health.json": "/usr/local/share/seal-edge/dashboards/health.json",
}


def install_files(root: Path) -> Iterator[Path]:
    """An existing config is kept, and the unit may write wherever that config points."""
    for name, place in PLACES.items():
        path = root / place.lstrip("/")
        if place == str(SYSTEM_CONFIG) and path.exists():
            continue
        content = (files("edge.deploy") / name).read_text("utf-8")
        if "@PYTHON@" in content:
            content = content.replace("@PYTHON@", _escaped(sys.executable)).replace(
                "@MORE_WRITABLE@", _more_writable(root)
            )
        for folder in reversed([parent for parent in path.parents if not parent.exists()]):
            folder.mkdir()
            folder.chmod(0o755)
        path.write_text(content, "utf-8")
        path.chmod(0o755 if content.startswith("#!") else 0o644)
        yield path


def activate(members: Sequence[str]) -> Iterator[str]:
    """Yields each command before it runs."""
    commands = [
        ["systemd-sysusers", PLACES["systemd/sysusers.conf"]],
        ["systemd-tmpfiles", "--create", PLACES["systemd/tmpfiles.conf"]],
        *(["usermod", "--append", "--groups", GROUP, "--", member] for member in members),
        # The service's user must be able to reach this Python and this package.
        ["runuser", "-u", GROUP, "--", sys.executable, "-I", "-m", "edge", "--version"],
        ["systemctl", "enable", "seal-edge.service"],
    ]
    if is_running_systemd():
        commands += [["systemctl", "daemon-reload"], ["systemctl", "restart", "seal-edge.service"]]
    # After the reload, since udev starts the card unit for each card that is already in.
    if Path("/run/udev/control").exists():
        commands += [
            ["udevadm", "control", "--reload"],
            ["udevadm", "trigger", "--subsystem-match=block", "--action=add"],
        ]
    for command in commands:
        if not shutil.which(command[0]):
            raise EdgeError(
                f"{command[0]} is missing. Deployment needs a Linux with systemd and udev"
            )
        yield " ".join(command)
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", check=False)
        if done.returncode:
            advice = (
                ". Install seal-edge where every user can read it, such as /opt/seal-edge"
                if command[0] == "runuser"
                else ""
            )
            raise EdgeError(f"{command[0]} failed: {done.stderr.strip()}{advice}")


def is_running_systemd() -> bool:
    return Path("/run/systemd/system").is_dir()


def _more_writable(root: Path) -> str:
    """The archive's parent, so that a disk that is mounted late is writable too."""
    settings = settings_in(root / SYSTEM_CONFIG.relative_to("/"))
    folders = [
        settings.get("data"),
        *(settings[name].parent for name in ("archive", "summary") if name in settings),
    ]
    return " ".join(
        f'"-{_escaped(str(folder))}"'
        for folder in folders
        if folder and not str(folder).startswith("/var/lib/seal-edge")
    )


def _escaped(text: str) -> str:
    """For use between double quotes in a unit file."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
