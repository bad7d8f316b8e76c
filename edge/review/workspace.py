"""Open a data folder, handing the rules of review to the folders that lie below this one."""

from edge.config import Config
from edge.intake.workspace import Workspace
from edge.review.effective import apply_decisions


def open_workspace(config: Config, must_exist: bool = False) -> Workspace:
    return Workspace(config, apply_decisions, must_exist)
