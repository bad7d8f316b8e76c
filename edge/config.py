"""Settings, with every default in one place. No file is needed to start."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import platformdirs
import yaml
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, ValidationInfo

from edge.durable import replacing
from edge.inference.model import default_folder
from edge.parsing.documents import Strict, check, parse_yaml, read_yaml
from edge.parsing.typed import Decimal

CONFIG_FILE = "config.yaml"
BACKUP_MARK = ".seal-edge-backup"  # a file in every backup
SYSTEM_CONFIG = Path("/etc/seal-edge") / CONFIG_FILE
_OF_ONE_DATA_FOLDER = {"archive", "watch", "summary"}
Method = Literal["default", "norppa", "hotspotter"]
SamplingDesign = Literal[
    "simpleRandom",
    "systematicRandom",
    "clusteredRandom",
    "experimental",
    "targeted",
    "opportunistic",
]
METHODS: tuple[Method, ...] = get_args(Method)


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    try:
        path = path.expanduser()
    except RuntimeError:
        raise ValueError(f"there is no home folder {path.parts[0]}") from None
    return Path(info.context["folder"] if info.context else ".").absolute() / path


def _in_any_case(words: Any) -> BeforeValidator:
    spellings = {word.lower(): word for word in get_args(words)}
    return BeforeValidator(
        lambda word: spellings.get(word.lower(), word) if isinstance(word, str) else word
    )


Place = Annotated[Path, AfterValidator(_beside_the_file)]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Config(Strict):
    data: Place = Field(default_factory=lambda: platformdirs.user_data_path("seal-edge"))
    archive: Place | None = None  # `archive` in the data folder
    reserve_gb: Decimal = Field(1, ge=0)  # copying stops when less than this would be left free

    segmenter: Place = default_folder("segmenter")
    hardnet: Place = default_folder("hardnet")
    posture: Place = default_folder("posture")
    method: Annotated[Method, _in_any_case(Method)] = "default"
    pattern: Place | None = None  # these two serve the norppa method alone
    affnet: Place | None = None
    threshold: Decimal | None = Field(None, ge=0, le=1)  # the one in the segmenter's manifest
    every_frame: bool = False  # judge even the things that have not changed
    workers: int = Field(default_factory=_cores, ge=1, le=256)
    photo_seconds: int = Field(120, ge=1)  # a photo that takes longer is set aside

    watch: tuple[Place, ...] = ()
    settle_seconds: Decimal = Field(1, ge=0)  # a file must stay unchanged this long to be taken
    quiet_seconds: Decimal = Field(30, ge=0, le=3600)  # a watched folder may still grow this long
    rescan_seconds: Decimal = Field(30, gt=0)
    stall_seconds: Decimal = Field(300, gt=0)  # work that stands still this long fails /healthz
    verify_days: Decimal = Field(7, ge=0)  # between the service's checks of the whole archive
    host: str = "127.0.0.1"
    port: int = Field(9464, ge=0, le=65535)
    password: str | None = Field(None, min_length=8, repr=False)  # needed for any other host
    summary: Place | None = None  # Grafana's database; `summary.db` in the data folder

    event_minutes: Decimal = Field(30, gt=0)  # a longer gap between seals starts a new event
    species: str = "Pusa hispida"
    title: str | None = None  # these three are for Camtrap DP
    contact: str | None = None
    sampling_design: Annotated[SamplingDesign, _in_any_case(SamplingDesign)] | None = None

    _files: tuple[Path, ...] = PrivateAttr(())  # that the settings were looked for in

    def files_with_password(self) -> list[Path]:
        """Also a file that a later file overrules with the same password."""
        files = self._files if self.password else ()
        return [file for file in files if settings_in(file).get("password") == self.password]

    @property
    def summary_file(self) -> Path:
        return self.summary or self.data / "summary.db"

    @property
    def archive_folder(self) -> Path:
        return self.archive or self.data / "archive"


def load_config(data: Path | None = None, named: Path | None = None) -> Config:
    """Later wins: the system's file, the user's, the data folder's, the named one, EDGE_DATA,
    and `data`."""
    user = platformdirs.user_config_path("seal-edge") / CONFIG_FILE
    general = settings_in(SYSTEM_CONFIG) | settings_in(user)
    given = settings_in(named) if named else {}
    if chosen := data or os.environ.get("EDGE_DATA"):
        given["data"] = Path(chosen).expanduser().absolute()
    if password := os.environ.get("EDGE_PASSWORD"):
        given["password"] = password
    folder = check_settings(general | given).data

    if check_settings(general).data.resolve() != folder.resolve():
        if "data" in general:  # those files describe the data folder that they name
            general = {key: general[key] for key in general.keys() - _OF_ONE_DATA_FOLDER}
        elif os.path.isdir(folder / "archive"):  # noqa: PTH112
            general.pop("archive", None)
    # Another archive may hold the same files, and would pass every check in the backup's place.
    if os.path.exists(folder / BACKUP_MARK):  # noqa: PTH110
        given["archive"] = None
    config = check_settings(general | settings_in(folder / CONFIG_FILE) | given | {"data": folder})
    config._files = tuple(filter(None, (SYSTEM_CONFIG, user, folder / CONFIG_FILE, named)))
    return config


def check_settings(settings: dict[str, Any]) -> Config:
    return check(settings, Config, "the settings")


def overridden(config: Config, settings: dict[str, Any]) -> Config:
    return config.model_copy(update=check_settings(settings).model_dump(exclude_unset=True))


def save_settings(folder: Path, changes: dict[str, Any]) -> None:
    """Into the data folder's own file. None restores a default."""
    path = folder / CONFIG_FILE
    kept = ((parse_yaml(path) if path.exists() else None) or {}) | changes
    given = {key: value for key, value in kept.items() if value is not None}
    with replacing(path, path.stat().st_mode if path.exists() else 0o664) as unfinished:
        unfinished.write_text(yaml.safe_dump(given, allow_unicode=True), "utf-8")


def settings_in(path: Path) -> dict[str, Any]:
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises in a folder closed to us
        return {}
    return read_yaml(path, Config).model_dump(exclude_unset=True)
