"""Dates, numbers and offsets as people type them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Annotated, Any

from dateutil import parser
from pydantic import BeforeValidator, Field

from edge.text import storable, tidy_name

# As in Finnish, 1.2.2024 klo 12.30, or in a file's name. dateutil would read 12-30 as 12:00.
_TIME_WITHOUT_COLONS = re.compile(
    r"(?:(?:\s+klo)?\s+|(?<=\d)[T_])(\d{1,2})[.-](\d\d)(?:[.-](\d\d))?(?=\s*([ap]\.?m\.?)?$)",
    re.IGNORECASE,
)
_YEAR_AT_EITHER_END = re.compile(r"\d\d([-/]?)\d\d\1\d\d(?!\d)")  # as in 26-05-13
_LAST_SECOND = timedelta(days=1, seconds=-1)


def parse_moment(text: str, end_of_day: bool = False) -> datetime:
    """A local date, with or without a time. 01.02.2024 is day first; 01/02/2024 is refused."""
    plain = _TIME_WITHOUT_COLONS.sub(_colons, text.strip())
    plain = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", plain)
    year_first = re.match(r"\d{4}", plain)
    orders = (
        [False] if year_first else [True] if re.match(r"\d+\.\s?\d+\.", plain) else [False, True]
    )
    try:
        # Two defaults show whether the text gave the whole date, and a time.
        readings = {
            (order, default.hour): parser.parse(
                plain, dayfirst=order, default=default, ignoretz=True
            )
            for order in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))
        }
    except (ValueError, ArithmeticError):
        raise ValueError(f"'{text}' is not a date; write it as 2024-05-31") from None
    moment = readings[orders[0], 0]
    dates = {reading.date() for reading in readings.values()}
    if len(dates) > 1 or moment.year < 1900 or _YEAR_AT_EITHER_END.match(plain):
        raise ValueError(f"'{text}' could mean more than one date; write it as 2024-05-31")
    has_time = moment == readings[orders[0], 1]
    return moment + _LAST_SECOND if end_of_day and not has_time else moment


def parse_date_or_moment(text: str) -> date:
    """A datetime only if the text gives a time of day."""
    if re.search(r"(?i)(\dz|utc|gmt)$", text.strip()):
        raise ValueError(f"'{text}' is in UTC. Give the local time")
    moment = parse_moment(text).replace(microsecond=0)
    return moment.date() if parse_moment(text, end_of_day=True) - moment == _LAST_SECOND else moment


def _colons(time: re.Match[str]) -> str:
    return " " + ":".join(part for part in time.groups()[:3] if part)


def parse_utc_offset(text: str) -> str:
    """+3, 3, UTC+3, +0300, 5,5 or +03:00, to the last of these forms."""
    plain = re.sub(r"\s|UTC|GMT|Z|H$", "", _plain_number(text).upper()) or "0"
    plain = re.sub(r"\.(\d\d)\.00$", r":\1", plain)  # a Finnish spreadsheet's 3.00.00
    if clock := re.fullmatch(r"([+-]?)(\d{1,2}):?([0-5]\d)(?::00)?", plain):
        minutes = (int(clock[2]) * 60 + int(clock[3])) * (-1 if clock[1] == "-" else 1)
    elif re.fullmatch(r"[+-]?\d{1,2}(\.\d+)?", plain):
        minutes = round(float(plain) * 60)
    else:
        minutes = None
    if minutes is None or abs(minutes) > 14 * 60 or minutes % 15:
        raise ValueError(f"'{text}' is not an offset from UTC, such as +03:00")
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def parse_shift(text: str) -> timedelta:
    """Such as +12h, -1h30m or 365d."""
    units = {"d": 86400, "h": 3600, "m": 60, "s": 1}
    plain = _plain_number(text).lower().replace(" ", "")
    if not re.fullmatch(r"[+-]?(0|(\d{1,9}[dhms])+)", plain):
        raise ValueError(f"'{text}' is not a length of time, such as +12h or -1d2h30m")
    seconds = sum(int(count) * units[unit] for count, unit in re.findall(r"(\d+)(\w)", plain))
    if seconds > 100 * 366 * units["d"]:
        raise ValueError(f"'{text}' is over the limit of a hundred years")
    return timedelta(seconds=-seconds if plain.startswith("-") else seconds)


def spell_shift(shift: timedelta) -> str:
    """As `parse_shift` reads it."""
    length = abs(shift)
    counts = length.days, length.seconds // 3600, length.seconds // 60 % 60, length.seconds % 60
    parts = (f"{count}{unit}" for count, unit in zip(counts, "dhms", strict=True) if count)
    return ("-" if shift < timedelta() else "+") + "".join(parts)


def parse_position(text: str) -> tuple[float, float]:
    """Latitude and longitude in decimal degrees, with decimal points or decimal commas."""
    for separator in (r",?[\s;]+", r"[\s;,]+"):
        with suppress(ValueError):
            latitude, longitude = map(float, map(_plain_number, re.split(separator, text.strip())))
            if abs(latitude) <= 90 and abs(longitude) <= 180:
                return latitude, longitude
    raise ValueError(f"'{text}' is not a latitude and a longitude, such as 61.73, 28.81")


def _plain_number(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return value.replace(",", ".").replace("\N{MINUS SIGN}", "-").strip().rstrip("°")


def _when_text(parse: Any) -> BeforeValidator:
    return BeforeValidator(lambda text: parse(storable(text)) if isinstance(text, str) else text)


Name = Annotated[str, Field(min_length=1), _when_text(tidy_name)]
# In px. The bound keeps pycocotools, which walks every edge, from running out of memory.
Coordinate = Annotated[float, Field(ge=-100_000, le=100_000)]
Decimal = Annotated[float, BeforeValidator(_plain_number)]
Whole = Annotated[int, BeforeValidator(_plain_number)]
Moment = Annotated[datetime, _when_text(parse_moment)]
LastMoment = Annotated[datetime, _when_text(lambda text: parse_moment(text, end_of_day=True))]
UtcOffset = Annotated[str, _when_text(parse_utc_offset)]
