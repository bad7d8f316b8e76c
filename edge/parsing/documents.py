"""Read a YAML or JSON file into a checked model, with errors that name the file and the key."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import EdgeError

_MOST_PROBLEMS = 5
Checked = TypeVar("Checked", bound=BaseModel)


class Strict(BaseModel):
    """A section of a file in which an unknown key is a mistake."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        entries = super().construct_mapping(node, deep).items()
        keys = [key.value.lower() for key, _ in node.value]
        if twice := next((key for place, key in enumerate(keys) if key in keys[:place]), None):
            raise ValueError(f"the key '{twice}' is given twice")
        return {str(key).lower(): value for key, value in entries if value not in ("", "null", "~")}


def read_yaml(path: Path, model: type[Checked]) -> Checked:
    return check(parse_yaml(path) or {}, model, str(path), path.parent)


def parse_yaml(path: Path) -> Any:
    """Values stay text until a model types them: YAML would make 010 an 8, and +2:00 a 120."""
    return _parse(path, lambda text: yaml.load(text, _TextLoader))


def read_json(path: Path, model: type[Checked]) -> Checked:
    return check(parse_json(path), model, str(path))


def parse_json(path: Path) -> Any:
    return _parse(path, json.loads)


def check(content: Any, model: type[Checked], origin: str, folder: Path | None = None) -> Checked:
    """`folder` is where relative paths start."""
    try:
        return model.model_validate(content, context=folder and {"folder": folder})
    except ValidationError as error:
        problems = [_explain(problem) for problem in error.errors()[:_MOST_PROBLEMS]]
        raise EdgeError(f"{origin}: {'; '.join(problems)}") from None
    except RecursionError:
        raise EdgeError(f"{origin}: nested too deeply") from None


def _parse(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        content = path.read_bytes()
        return parse(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError:
        raise EdgeError(f"{path}: not UTF-8 text. Save it as UTF-8") from None
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise EdgeError(f"{path}: {error}") from None
    except RecursionError:
        raise EdgeError(f"{path}: nested too deeply") from None


def _explain(problem: Any) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"unknown key '{key}'"
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "model_type":
        cause = "expected 'key: value' entries"
    return f"{key}: {cause}" if key else str(cause)
