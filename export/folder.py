"""Write a model folder. It appears whole, once it has passed its check, or not at all."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from safetensors.torch import save_file
from torch import Tensor

from edge.errors import EdgeError
from edge.inference.manifest import JUDGE_FILE, MANIFEST_FILE, MODEL_FILE, TRAINABLE_FILE, Manifest


def write_model(folder: Path, manifest: Manifest, graph: bytes) -> None:
    folder.mkdir(exist_ok=True)
    (folder / MODEL_FILE).write_bytes(graph)
    complete = manifest.model_copy(update={"sha256": hashlib.sha256(graph).hexdigest()})
    content = complete.model_dump_json(indent=2, exclude_none=True)
    (folder / MANIFEST_FILE).write_text(content + "\n", "utf-8")


def write_trainable(folder: Path, weights: Mapping[str, Tensor]) -> None:
    halved = {
        name: (value.half() if value.is_floating_point() and value.ndim > 1 else value).contiguous()
        for name, value in weights.items()
    }
    save_file(halved, folder / TRAINABLE_FILE)
    # safetensors writes the file for its owner alone.
    shutil.copymode(folder / MODEL_FILE, folder / TRAINABLE_FILE)


@contextmanager
def staged(output: Path) -> Iterator[Path]:
    """A place to build in. Other files in `output`, such as a model card, are left alone."""
    output.parent.mkdir(parents=True, exist_ok=True)
    if (output / MODEL_FILE).exists() and not (output / MANIFEST_FILE).exists():
        raise EdgeError(
            f"{output} holds a {MODEL_FILE} that is not an export. Choose another folder"
        )
    with tempfile.TemporaryDirectory(prefix=".exporting-", dir=output.parent) as scratch:
        yield Path(scratch)
        output.mkdir(exist_ok=True)
        for optional in (TRAINABLE_FILE, JUDGE_FILE):
            (output / optional).unlink(missing_ok=True)
        for file in sorted(Path(scratch).iterdir(), key=lambda path: path.name == MANIFEST_FILE):
            shutil.move(file, output / file.name)
