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
from edge.web.guard import password_leak
from edge.web.server import require_password

_RATE_DAYS = 14
_LEAST_DAYS = 7
_CAMERA_DAY = 288 * 1.2e6  # bytes: two photos every ten minutes
_NETWORK_DISKS = ("nfs", "cifs", "smb", "fuse.sshfs", "9p")


class Check(NamedTuple):
    subject: str
    detail: str
    remedy: str | None = None  # given when something is wrong


def check_up(config: Config) -> Iterator[Check]:
    yield from _models(config)
    yield (data := _writable("Data folder", config.data))
    if not data.remedy:
        yield from _stored(config)
        if leak := password_leak(config):
            yield Check("Password", *leak)
    for folder in config.watch:
        if os.access(folder, os.R_OK | os.X_OK):
            yield Check("Watched folder", str(folder))
        else:
            remedy = "Create or mount it, or correct `watch` in the config file"
            yield Check("Watched folder", f"{folder} is missing or closed to you", remedy)
    yield _port(config)


def _models(config: Config) -> Iterator[Check]:
    models = Models.of(config)
    try:
        models.require()
        jobs.warm_up(models)
    except EdgeError as error:
        remedy = "Install seal-edge again, or go back with `edge use --default KIND`"
        yield Check("Models", str(error), remedy)
        return
    for kind, model in models.in_use().items():
        manifest = model.manifest
        yield Check("Model", f"{kind} {manifest.version}, {manifest.origin.architecture}")


def _writable(subject: str, folder: Path) -> Check:
    nearest = _nearest(folder)
    for path in (nearest, folder / DATABASE_FILE):
        if os.access(path, os.F_OK) and not os.access(path, os.R_OK | os.W_OK):
            join = f"sudo usermod -aG {path.group()} {getpass.getuser()}"
            remedy = f"Choose another folder, or run `{join}` and log in again"
            return Check(subject, f"you may not write to {path}", remedy)
    later = "" if nearest == folder else " will be made when it is needed"
    return Check(subject, f"{folder}{later}")


def _stored(config: Config) -> Iterator[Check]:
    if (kind := _file_system(config.data)).startswith(_NETWORK_DISKS):
        remedy = "Keep the data folder on a local disk. The archive may stay remote"
        yield Check("Database", f"it is on a network disk ({kind})", remedy)
    if is_full(_nearest(config.data)):
        remedy = "Free some space on it. Delete nothing from the data folder but old snapshots"
        yield Check("Disk space", f"the disk that holds {config.data} is full", remedy)
        return
    copied, days, damaged, missing = 0, 0.0, 0, False
    if (config.data / DATABASE_FILE).exists():
        try:
            with open_workspace(config) as workspace:
                require_sound(workspace.store.path)
                yield Check("Database", "sound")
                copied, days = tallies.archived_lately(workspace.store, _RATE_DAYS)
                missing = workspace.store.meta("has_archive") and not workspace.archive.is_present()
                damaged = len(damaged_checksums(workspace.store))
        except EdgeError as error:
            cause, _, remedy = str(error).partition(". `edge doctor`")[0].rpartition(". ")
            yield Check("Database", cause or remedy, remedy if cause else "Check its disk")
            return
    if damaged:
        remedy = "Import the cards again, or run `edge verify --repair-from BACKUP`"
        yield Check("Archive", counted(damaged, "damaged or missing file"), remedy)
    archive, remedy = config.archive_folder, "Mount its disk, or set `archive` to where it is"
    if missing:
        yield Check("Archive", f"it is not at {archive}", remedy)
    elif config.archive and not archive.parent.is_dir():
        yield Check("Archive", f"{archive.parent} does not exist", remedy)
    else:
        yield _writable("Archive", archive)
        yield _room(config, copied / max(1, days))


def _room(config: Config, bytes_a_day: float) -> Check:
    free = max(0, shutil.disk_usage(_nearest(config.archive_folder)).free - config.reserve_gb * 1e9)
    days = free / max(bytes_a_day, _CAMERA_DAY)
    recent = f"the recent {bytes_a_day / 1e9:.1f} GB a day"
    rate = recent if bytes_a_day > _CAMERA_DAY else "the pace of one camera"
    detail = f"{free / 1e9:,.0f} GB, or {days:,.0f} days at {rate}"
    remedy = "Free some space, or move the archive to a larger disk and set `archive`"
    return Check("Disk space", detail, remedy if days < _LEAST_DAYS else None)


def _port(config: Config) -> Check:
    address = f"{config.host}:{config.port}"
    if os.access(config.data / SERVICE_LOCK, os.R_OK):
        with locked(config.data / SERVICE_LOCK, wait=False) as free:
            if not free:
                return Check("Port", "the service is running")
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        require_password(config)
        socket.create_server((config.host, config.port), family=family).close()
    except EdgeError as error:
        return Check("Port", str(error), "Set `password`, or leave `host` out")
    except OSError as error:
        remedy = "Stop what is using it, or set another `port`"
        return Check("Port", f"cannot listen on {address}: {error.strerror}", remedy)
    return Check("Port", f"{address} is free")


def _nearest(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))


def _file_system(folder: Path) -> str:
    table = Path("/proc/self/mounts")
    lines = table.read_text(errors="replace").splitlines() if table.exists() else []
    kinds = {Path(mount[1].replace(r"\040", " ")): mount[2] for mount in map(str.split, lines)}
    path = folder.resolve()
    return next((kinds[place] for place in (path, *path.parents) if place in kinds), "")
