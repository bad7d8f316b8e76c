"""What a lab's catalogue says, whichever form it came in, and what could not be read."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from edge.catalogue.words import view_named
from edge.parsing.documents import Strict
from edge.parsing.typed import Coordinate, Moment, Name, Whole
from edge.text import name_key, tidy_name
from edge.vocabulary import View


class Entry(Strict):
    """An individual, and perhaps one photo of it or one encounter."""

    individual: Name = Field(max_length=200)
    origin: str = ""  # a table's row, for messages
    file: Path | None = None
    view: View = "unknown"
    date: Moment | None = None
    year: Whole | None = None  # where no more of the date is known
    place: Name | None = None
    aliases: tuple[Name, ...] = ()
    details: dict[str, str] = Field(default_factory=dict)
    encounter_details: dict[str, str] = Field(default_factory=dict)
    outline: list[tuple[Coordinate, Coordinate]] | None = Field(None, min_length=3)
    frame: Whole = Field(0, ge=0, le=10**9)

    @field_validator("view", mode="before")
    @classmethod
    def _spell_view(cls, text: str) -> str:
        return (
            "unknown" if name_key(text) in ("unknown", "any", "other") else view_named(text) or text
        )

    @field_validator("aliases", mode="before")
    @classmethod
    def _split_aliases(cls, text: str) -> Any:
        if text.startswith('["'):  # for names that hold a separator
            return json.loads(text)
        return list(filter(tidy_name, re.split("[;,|]", text)))

    @field_validator("outline", mode="before")
    @classmethod
    def _parse_outline(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Hints:
    """What the user says of how the catalogue is laid out."""

    columns: dict[str, str] = field(default_factory=dict)  # the lab's heading for a column of ours
    layout: str | None = None
    keyword: str | None = None


@dataclass(frozen=True)
class LedgerLine:
    kind: str  # file, row, cell, column or sheet
    what: str
    outcome: str
    individual: str = ""
    note: str = ""

    @property
    def needs_a_person(self) -> bool:
        return self.outcome in (NOT_TAKEN, WAITING, CONTRADICTED)

    @property
    def is_news(self) -> bool:
        return bool(self.note) and self.outcome != READ


# What became of a file, row or cell.
NOT_TAKEN, WAITING, CONTRADICTED = "not taken", "waiting", "contradicted"
PASSED_OVER, ENROLLED, ALREADY_THERE, READ = "passed over", "enrolled", "already there", "read"


@dataclass
class Reading:
    entries: list[Entry] = field(default_factory=list)
    ledger: list[LedgerLine] = field(default_factory=list)  # of all but the entries' photos
    unnamed_files: list[str] = field(default_factory=list)  # in rows that name no individual

    def note(
        self, kind: str, what: object, outcome: str, note: object, individual: str = ""
    ) -> None:
        self.ledger.append(LedgerLine(kind, str(what), outcome, individual, str(note)))
