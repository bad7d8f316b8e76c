"""Open a model folder and run it."""

import hashlib
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from edge.arrays import Floats
from edge.errors import EdgeError
from edge.inference.manifest import KINDS, MANIFEST_FILE, MODEL_FILE, Manifest, SegmenterManifest
from edge.parsing.documents import parse_json, read_json

Kind = TypeVar("Kind", bound=Manifest)
Kind_co = TypeVar("Kind_co", bound=Manifest, covariant=True)


class Network(Protocol[Kind_co]):
    """A model folder; or, while an export is checked, the original behind the same signature."""

    @property
    def manifest(self) -> Kind_co: ...

    def run(self, batch: Floats) -> list[Floats]: ...


def default_folder(kind: str) -> Path:
    return Path(str(files("edge.models"))) / kind


def open_session(model: bytes, threads: int = 1) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Memory patterns are cached for each input shape, and so grow without bound.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
    providers = [name for name in wanted if name in onnxruntime.get_available_providers()]
    return onnxruntime.InferenceSession(model, options, providers=providers)


class Model(Generic[Kind]):
    """The manifest is read at once, and the network when it is first needed."""

    def __init__(self, folder: Path, kind: type[Kind], threads: int = 1) -> None:
        if not (folder / MANIFEST_FILE).is_file():
            raise EdgeError(f"{folder} is not a model folder: it has no {MANIFEST_FILE}")
        self.folder = folder
        self.manifest = read_json(folder / MANIFEST_FILE, kind)
        self._threads = threads

    def verified_bytes(self) -> bytes:
        path = self.folder / MODEL_FILE
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.manifest.sha256:
            raise EdgeError(
                f"{path} is missing or damaged: it does not match the checksum in {MANIFEST_FILE}. "
                "Install or export the model again"
            )
        return content

    @cached_property
    def _session(self) -> Any:
        return open_session(self.verified_bytes(), self._threads)

    def run(self, batch: Floats) -> list[Floats]:
        return list(
            self._session.run(list(self.manifest.outputs), {self.manifest.inputs[0]: batch})
        )


def open_any_model(folder: Path) -> Model[Manifest]:
    """Of whichever kind it is, and checked against its checksum."""
    content = parse_json(folder / MANIFEST_FILE) if (folder / MANIFEST_FILE).is_file() else {}
    kind = content.get("kind") if isinstance(content, dict) else None
    model: Model[Manifest] = Model(folder, KINDS.get(str(kind), SegmenterManifest))
    model.verified_bytes()
    return model
