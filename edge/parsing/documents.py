"""Read a YAML or JSON file into a checked model, with errors that name the file and the key."""

import json
import re
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import EdgeError

_MOST_PROBLEMS = 5
# By the start of pydantic's name for a problem. The first that fits is used.
_REFUSALS = {
    "missing": "missing. Add it",
    "greater_than_equal": "{value} is too small. Give at least {ge}",
    "greater_than": "{value} is too small. Give more than {gt}",
    "less_than_equal": "{value} is too large. Give at most {le}",
    "less_than": "{value} is too large. Give less than {lt}",
    "int_": "{value} is not a whole number, such as 3",
    "float_|finite_number": "{value} is not a number, such as 0.5",
    "bool_": "{value} is neither true nor false",
    "literal_error|enum": "{value} is not a choice here. Give {expected}",
    "string_too_short|too_short": "{value} is too short. Give at least {min_length} {unit}",
    "string_too_long|too_long": "{value} is too long. Give at most {max_length} {unit}",
    "string_": "{value} is not text, such as a name",
    "path_type": "{value} is not a path, such as /mnt/disk/seals",
    "date": "{value} is not a date, such as 2024-05-31",
    "list_|tuple_|set_": "{value} is not a list. Put the items in brackets: [first, second]",
    "model_|dict_|dataclass_": "{value} is not a set of 'key: value' entries",
    "json_": '{value} is not JSON, such as [[1, 2], [3, 4]] or {{"name": "Lumi"}}',
    "": "{value} cannot be used here",
}
_TYPE_NAME = re.compile(r"int|float|str|_.*|.*\[.*")  # pydantic puts these among a union's keys
_brief = reprlib.Repr()
_brief.maxstring, _brief.maxlevel = 60, 2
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
        raise EdgeError(f"{origin}: {explain_refusal(error)}") from None
    except RecursionError:
        raise EdgeError(f"{origin}: nested too deeply") from None


def _parse(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
        return parse(text)
    except UnicodeDecodeError:
        raise EdgeError(f"{path}: not UTF-8 text. Save it as UTF-8") from None
    except OSError as error:
        raise EdgeError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise _malformed(path, "JSON", error.doc, error.pos) from None
    except yaml.reader.ReaderError as error:
        raise _malformed(path, "YAML", text, error.position) from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise _malformed(path, "YAML", text, mark.index if mark else 0) from None
    except ValueError as error:
        raise EdgeError(f"{path}: {error}") from None
    except RecursionError:
        raise EdgeError(f"{path}: nested too deeply") from None


def _malformed(path: Path, language: str, text: str, position: int) -> EdgeError:
    before = text[:position].rstrip() if position >= len(text) else text[:position]
    lines = before.split("\n")
    near = lines[-1][-30:] + text[position : position + 30].partition("\n")[0]
    return EdgeError(
        f"{path}, line {len(lines)}: cannot read '{near}' as {language}. Check the quotes,"
        " brackets, colons and indentation up to there"
    )


def explain_refusal(error: ValidationError) -> str:
    """Each refused value, with its key and with what would do instead."""
    return "; ".join(dict.fromkeys(map(_explain, error.errors()[:_MOST_PROBLEMS])))


def _explain(problem: Any) -> str:
    kind, details = problem["type"], problem.get("ctx", {})
    if kind == "extra_forbidden":
        return f"unknown key '{'.'.join(map(str, problem['loc']))}'"
    key = ".".join(str(part) for part in problem["loc"] if not _TYPE_NAME.fullmatch(str(part)))
    if isinstance(details.get("error"), json.JSONDecodeError):
        kind = "json_invalid"
    if kind == "value_error":  # from our own validators, which say all this themselves
        cause = str(details["error"])
    else:
        value = problem["input"]
        unit = "character" if isinstance(value, str) else "item"
        cause = next(text for start, text in _REFUSALS.items() if re.match(start, kind)).format(
            value="the password" if key == "password" else _brief.repr(value),
            unit=unit if details.get("min_length") == 1 else f"{unit}s",
            **{name: str(detail).removesuffix(".0") for name, detail in details.items()},
        )
    return f"{key}: {cause}" if key else cause
