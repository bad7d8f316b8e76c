"""Stations and their dated deployments, from a YAML or CSV file."""

import re
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from edge.errors import EdgeError
from edge.parsing.documents import Strict, check, parse_yaml
from edge.parsing.tables import read_table
from edge.parsing.typed import Decimal, LastMoment, Moment, Name, UtcOffset, Whole
from edge.text import name_key

_COLUMNS = {
    "station": ("name", "site", "station name", "location name"),
    "start": ("from", "start date", "deployment start", "setup date"),
    "end": ("to", "until", "end date", "deployment end", "retrieval date"),
    "latitude": ("lat",),
    "longitude": ("lon", "long", "lng"),
    "utc_offset": ("offset", "utc"),
    "trigger": ("trigger mode", "mode"),
    "region": ("roi", "region of interest"),
    "tiles": (),
}
Region = tuple[Decimal, Decimal, Decimal, Decimal]  # left, top, right, bottom: shares of the frame


class Deployment(Strict):
    station: Name
    start: Moment | None = None
    end: LastMoment | None = None
    latitude: Decimal | None = Field(None, ge=-90, le=90)
    longitude: Decimal | None = Field(None, ge=-180, le=180)
    utc_offset: UtcOffset | None = None
    trigger: Literal["time-lapse", "motion", "survey"] | None = None
    region: Region | None = None
    tiles: Whole = Field(1, ge=1, le=6)

    @field_validator("trigger", mode="before")
    @classmethod
    def _spell_trigger(cls, value: Any) -> Any:
        is_text = isinstance(value, str)
        return re.sub(r"time.?lapse", "time-lapse", value.lower()) if is_text else value

    @field_validator("region", mode="before")
    @classmethod
    def _split_region(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # A comma is a decimal one if something else parts the four numbers.
        for separator in (r",?[\s;]+", r"[\s;,]+"):
            if len(sides := re.split(separator, value.strip("[]() "))) == 4:
                return sides
        raise ValueError(f"'{value}' is not four numbers, such as 0 0.4 1 1")

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.first > self.last:
            raise ValueError(f"the end, {self.end}, is before the start, {self.start}")
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("give both latitude and longitude, or neither")
        left, top, right, bottom = self.region or (0, 0, 1, 1)
        if not (0 <= left <= right - 0.02 < right <= 1 and 0 <= top <= bottom - 0.02 < bottom <= 1):
            raise ValueError(
                f"region: '{left:g} {top:g} {right:g} {bottom:g}' is not left, top, right and"
                " bottom, each from 0 to 1, such as 0 0.4 1 1"
            )
        return self

    @property
    def first(self) -> datetime:
        return self.start or datetime.min

    @property
    def last(self) -> datetime:
        return self.end or datetime.max


def read_deployments(path: Path) -> list[Deployment]:
    if path.suffix.lower() in (".yaml", ".yml"):
        content = parse_yaml(path)
        entries = content.get("stations") if isinstance(content, dict) else content
        if not isinstance(entries, list):
            raise EdgeError(f"{path}: expected a list of entries, each starting '- station: NAME'")
        rows = [(f"{path}, entry {number}", entry) for number, entry in enumerate(entries, 1)]
    else:
        rows = list(read_table(path, _COLUMNS, ["station"]))
    if not rows:
        raise EdgeError(f"{path} lists no station")
    by_station: dict[str, list[Deployment]] = {}
    for origin, row in rows:
        deployment = check(row, Deployment, origin)
        known = by_station.setdefault(name_key(deployment.station), [])
        if deployment not in known:
            known.append(deployment)
    for deployments in by_station.values():
        for one, other in combinations(deployments, 2):
            # One may end on the day that the next starts.
            if one.first.date() < other.last.date() and other.first.date() < one.last.date():
                raise EdgeError(f"{path}: two deployments of {one.station} overlap in time")
    return [deployment for deployments in by_station.values() for deployment in deployments]
