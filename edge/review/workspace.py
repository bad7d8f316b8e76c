"""Open a data folder, handing the rules of review to the folders that lie below this one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from edge.config import Config
from edge.intake.workspace import Workspace
from edge.review.effective import apply_decisions
from edge.store.database import DATABASE_FILE


def open_workspace(config: Config, must_exist: bool = False) -> Workspace:
    return Workspace(config, apply_decisions, must_exist)


@contextmanager
def open_workspace_unchanged(config: Config) -> Iterator[Workspace]:
    """For a dry run, which must not leave a new data folder behind."""
    with TemporaryDirectory() as empty:
        exists = (config.data / DATABASE_FILE).exists()
        with open_workspace(
            config if exists else config.model_copy(update={"data": Path(empty)})
        ) as workspace:
            yield workspace
