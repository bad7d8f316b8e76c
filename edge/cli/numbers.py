"""Numbers on the command line are read, and refused, in the same words as numbers in a file."""

from typing import Annotated, Any

import click
from click.types import FloatParamType, IntParamType
from pydantic import Field, TypeAdapter, ValidationError

from edge.parsing.documents import explain_refusal
from edge.parsing.typed import Decimal, Whole


class _Number(click.ParamType):  # type: ignore[type-arg]  # generic only in later releases
    def __init__(self, declared: IntParamType | FloatParamType) -> None:
        whole = isinstance(declared, IntParamType)
        self.name = "integer" if whole else "number"
        bounds: dict[str, Any] = {}
        if isinstance(declared, click.IntRange | click.FloatRange):
            bounds["gt" if declared.min_open else "ge"] = declared.min
            bounds["lt" if declared.max_open else "le"] = declared.max
        self._kind: Any = Annotated[Whole if whole else Decimal, Field(**bounds)]

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return TypeAdapter(self._kind, config={"allow_inf_nan": False}).validate_python(value)
        except ValidationError as error:
            self.fail(explain_refusal(error), param, ctx)


def read_numbers_plainly(command: click.Command) -> None:
    for parameter in command.params:
        if isinstance(parameter.type, IntParamType | FloatParamType):
            parameter.type = _Number(parameter.type)
    for subcommand in getattr(command, "commands", {}).values():
        read_numbers_plainly(subcommand)
