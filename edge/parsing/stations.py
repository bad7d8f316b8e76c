"""One dated deployment of a camera at a station."""

import re
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from edge.parsing.documents import Strict
from edge.parsing.typed import Decimal, LastMoment, Moment, Name, UtcOffset, Whole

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
    failures: tuple[tuple[Moment, LastMoment], ...] = ()  # when the camera did not work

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
        for first, last in self.failures:
            if first > last or last < self.first or first > self.last:
                raise ValueError(f"the failure from {first} to {last} is not within the deployment")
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

    def overlaps(self, other: "Deployment") -> bool:
        """One may end on the day that the next starts."""
        return self.first.date() < other.last.date() and other.first.date() < self.last.date()
