"""Open a model folder and run it."""

import hashlib
from collections.abc import Sequence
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
        self._sessions: dict[str, Any] = {}

    def verify(self) -> None:
        for name in self.manifest.checksums:
            self._verified_bytes(name)

    def run(self, batch: Floats) -> list[Floats]:
        return self.run_file(MODEL_FILE, self.manifest.inputs[0], self.manifest.outputs, batch)

    def run_file(self, name: str, feed: str, outputs: Sequence[str], batch: Floats) -> list[Floats]:
        if name not in self._sessions:
            self._sessions[name] = open_session(self._verified_bytes(name), self._threads)
        return list(self._sessions[name].run(list(outputs), {feed: batch}))

    def _verified_bytes(self, name: str) -> bytes:
        path = self.folder / name
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.manifest.checksums[name]:
            raise EdgeError(
                f"{path} is missing or damaged: it does not match the checksum in {MANIFEST_FILE}. "
                "Install or export the model again"
            )
        return content


def open_any_model(folder: Path) -> Model[Manifest]:
    """Of whichever kind it is, and checked against its checksum."""
    content = parse_json(folder / MANIFEST_FILE) if (folder / MANIFEST_FILE).is_file() else {}
    kind = content.get("kind") if isinstance(content, dict) else None
    model: Model[Manifest] = Model(folder, KINDS.get(str(kind), SegmenterManifest))
    model.verify()
    return model
