"""A date and time as cameras and photo editors spell it, in a header or in a banner."""

import re
from contextlib import suppress
from datetime import datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = f"(?:{'|'.join(_MONTHS)})"
_DATE = rf"(\d{{4}}|\d\d?|{MONTH_NAME}) ?[-/.: ] ?(\d\d?|{MONTH_NAME}) ?[-/.: ] ?(\d{{4}}|\d\d?)"
_TIME = r"(\d\d?) ?[-:.] ?(\d\d)(?: ?[-:.] ?(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
# An offset follows a local time. A Z follows UTC, which is not the camera's clock.
_STAMP = re.compile(rf"{_DATE}[ t_:/,-]{{1,2}}{_TIME} ?(?:[+-]\d\d:?\d\d)?")
_RESPELT = (
    (r"^(\d{4})(\d\d)(\d\d)[ t_-]?(\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (rf"^[a-z]{{3}} ({MONTH_NAME}) (\d\d?) (\S+) (\d{{4}})$", r"\4-\1-\2 \3"),  # as in an AVI
)
_YEARS = range(1900, 2201)  # any other year is a placeholder


def readings_of(text: str) -> dict[str, datetime]:
    """Every time that the text could mean, by the order of its date: 'ymd', 'dmy' or 'mdy'."""
    plain = " ".join(text.partition("\0")[0].lower().split())
    for spelling, usual in _RESPELT:
        plain = re.sub(spelling, usual, plain)
    if not (stamp := _STAMP.fullmatch(plain)):
        return {}
    *date, hours, minutes, seconds, half = stamp.groups()
    hour = int(hours)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    elif half == "a":
        return {}
    readings = {}
    for order in ("ymd", "dmy", "mdy"):
        year, month, day = (date[order.index(part)] for part in "ymd")
        with suppress(ValueError):
            time = datetime(
                int(f"20{year}" if len(year) == 2 else year),
                _MONTHS.index(month) + 1 if month in _MONTHS else int(month),
                *(int(day), hour, int(minutes), int(seconds or 0)),
            )
            if is_real(time):
                readings[order] = time
    return readings


def only_reading(value: object) -> datetime | None:
    """None for a text that could mean two times, or none."""
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    times = set(readings_of(text).values())
    return times.pop() if len(times) == 1 else None


def is_real(time: datetime) -> bool:
    return time.year in _YEARS
