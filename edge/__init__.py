"""Count, outline and identify ringed seals in trail-camera photos. See docs/python.md."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from edge.errors import EdgeError

if TYPE_CHECKING:
    from edge.api import DataFolder, Sighting, compare, detect, open

# onnxruntime would otherwise store an identifier for this machine, and report its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["DataFolder", "EdgeError", "Sighting", "compare", "detect", "open"]


def __getattr__(name: str) -> object:
    """The API is loaded on first use, so that commands and workers start without it."""
    if name not in __all__:
        raise AttributeError(f"module 'edge' has no attribute '{name}'")
    return getattr(import_module("edge.api"), name)


def __dir__() -> list[str]:
    return __all__
