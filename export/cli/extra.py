"""A plain message where the `export` extra is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from edge.errors import EdgeError


@contextmanager
def export_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise EdgeError(
            f"this command needs '{error.name}', which comes with the export extra. "
            "In a clone of seal-edge, run: pip install '.[export]'"
        ) from None
