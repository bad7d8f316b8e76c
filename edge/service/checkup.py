"""What `edge doctor` looks at."""

import getpass
import os
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edge.analysis import jobs
from edge.analysis.models import Models
from edge.config import Config
from edge.errors import EdgeError
from edge.review.workspace import open_workspace
from edge.service.service import SERVICE_LOCK
from edge.store import tallies
from edge.store.database import DATABASE_FILE
from edge.store.faults import is_full, require_sound
from edge.store.locks import locked
from edge.store.originals import damaged_checksums
from edge.text import counted
from edge.web.server import require_password

_RATE_DAYS = 14
_LEAST_DAYS = 7
_CAMERA_DAY = 288 * 1.2e6  # bytes: two photos every ten minutes
_NETWORK_DISKS = ("nfs", "cifs", "smb", "fuse.sshfs", "9p")


class Finding(NamedTuple):
    subject: str
    detail: str
    remedy: str | None = None  # given when something is wrong


def check_up(config: Config) -> Iterator[Finding]:
    yield from _models(config)
    yield (data := _writable("Data folder", config.data))
    if not data.remedy:
        yield from _stored(config)
    for folder in config.watch:
        if os.access(folder, os.R_OK | os.X_OK):
            yield Finding("Watched folder", str(folder))
        else:
            yield Finding(
                "Watched folder",
                f"{folder} is missing or closed to you",
                "Create or mount it, or correct `watch` in the config file",
            )
    yield _port(config)


def _models(config: Config) -> Iterator[Finding]:
    models = Models.of(config)
    try:
        models.require()
        jobs.warm_up(models)
    except EdgeError as error:
        yield Finding(
            "Models",
            str(error),
            "Install seal-edge again, or go back with `edge use --default KIND`",
        )
        return
    for kind, model in models.in_use().items():
        yield Finding(
            "Model", f"{kind} {model.manifest.version}, {model.manifest.origin.architecture}"
        )


def _writable(subject: str, folder: Path) -> Finding:
    nearest = _nearest(folder)
    needed = [path for path in (nearest, folder / DATABASE_FILE) if os.access(path, os.F_OK)]
    if closed := next((path for path in needed if not os.access(path, os.R_OK | os.W_OK)), None):
        join = f"sudo usermod -aG {closed.group()} {getpass.getuser()}"
        return Finding(
            subject,
            f"you may not write to {closed}",
            f"Choose another folder, or run `{join}` and log in again",
        )
    return Finding(
        subject, str(folder) if nearest == folder else f"{folder} will be made when it is needed"
    )


def _stored(config: Config) -> Iterator[Finding]:
    if (kind := _file_system(config.data)).startswith(_NETWORK_DISKS):
        yield Finding(
            "Database",
            f"it is on a network disk ({kind})",
            "Keep the data folder on a local disk. The archive may stay remote",
        )
    if is_full(_nearest(config.data)):
        yield Finding(
            "Disk space",
            f"the disk that holds {config.data} is full",
            "Free some space on it. Delete nothing from the data folder but old snapshots",
        )
        return
    copied, days = 0, 0.0
    if (config.data / DATABASE_FILE).exists():
        try:
            with open_workspace(config) as workspace:
                require_sound(workspace.store.path)
                yield Finding("Database", "sound")
                copied, days = tallies.archived_lately(workspace.store, _RATE_DAYS)
                missing = workspace.store.meta("has_archive") and not workspace.archive.is_present()
                damaged = len(damaged_checksums(workspace.store))
        except EdgeError as error:
            cause, _, remedy = str(error).partition(". `edge doctor`")[0].rpartition(". ")
            yield Finding("Database", cause or remedy, remedy if cause else "Check its disk")
            return
        if damaged:
            yield Finding(
                "Archive",
                counted(damaged, "damaged or missing file"),
                "Import the cards again, or run `edge verify --repair-from BACKUP`",
            )
        if missing:
            yield Finding(
                "Archive",
                f"it is not at {config.archive_folder}",
                "Mount its disk, or set `archive` to where it is",
            )
            return
    if config.archive and not config.archive.parent.is_dir():
        yield Finding(
            "Archive",
            f"{config.archive.parent} does not exist",
            "Mount its disk, or correct `archive`",
        )
        return
    yield _writable("Archive", config.archive_folder)
    yield _room(config, copied / max(1, days))


def _room(config: Config, bytes_a_day: float) -> Finding:
    free = shutil.disk_usage(_nearest(config.archive_folder)).free - config.reserve_gb * 1e9
    days = max(0, free) / max(bytes_a_day, _CAMERA_DAY)
    rate = (
        f"the recent {bytes_a_day / 1e9:.1f} GB a day"
        if bytes_a_day > _CAMERA_DAY
        else "the pace of one camera"
    )
    remedy = "Free some space, or move the archive to a larger disk and set `archive`"
    return Finding(
        "Disk space",
        f"{max(0, free) / 1e9:,.0f} GB, or {days:,.0f} days at {rate}",
        remedy if days < _LEAST_DAYS else None,
    )


def _port(config: Config) -> Finding:
    address = f"{config.host}:{config.port}"
    if os.access(config.data / SERVICE_LOCK, os.R_OK):
        with locked(config.data / SERVICE_LOCK, wait=False) as free:
            if not free:
                return Finding("Port", "the service is running")
    try:
        require_password(config)
        socket.create_server(
            (config.host, config.port),
            family=socket.AF_INET6 if ":" in config.host else socket.AF_INET,
        ).close()
    except EdgeError as error:
        return Finding("Port", str(error), "Set `password`, or leave `host` out")
    except OSError as error:
        return Finding(
            "Port",
            f"cannot listen on {address}: {error.strerror}",
            "Stop what is using it, or set another `port`",
        )
    return Finding("Port", f"{address} is free")


def _nearest(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))


def _file_system(folder: Path) -> str:
    table = Path("/proc/self/mounts")
    mounts = (
        [line.split() for line in table.read_text(errors="replace").splitlines()]
        if table.exists()
        else []
    )
    holding = [
        mount for mount in mounts if folder.resolve().is_relative_to(mount[1].replace(r"\040", " "))
    ]
    return max(reversed(holding), key=lambda mount: len(mount[1]))[2] if holding else ""
