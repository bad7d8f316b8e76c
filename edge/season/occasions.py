"""The occasions of a capture-recapture study."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby, pairwise

from edge.errors import EdgeError
from edge.parsing.typed import parse_moment
from edge.season.effort import days_from

Occasion = tuple[date, date]  # its first and last day
MOST_OCCASIONS = 5000
_PERIODS = {"day": "%Y-%j", "week": "%G-%V", "month": "%Y-%m", "year": "%Y"}


def choose_occasions(choice: str, first: date, last: date) -> list[Occasion]:
    """`choice` is day, week, month or year; a number of days, such as 10d; or ranges,
    FROM..TO,FROM..TO."""
    choice = choice.strip().lower()
    if choice in _PERIODS:
        periods = (
            list(days)
            for _, days in groupby(
                days_from(first, last), lambda day: day.strftime(_PERIODS[choice])
            )
        )
        occasions = [(days[0], days[-1]) for days in periods]
    elif (length := choice.removesuffix("d")).isdecimal() and 0 < int(length) < 10**4:
        starts = list(days_from(first, last))[:: int(length)]
        occasions = [(start, min(last, start + timedelta(int(length) - 1))) for start in starts]
    else:
        occasions = sorted(map(_range, choice.split(",")))
    if any(earlier[1] >= later[0] for earlier, later in pairwise(occasions)):
        raise EdgeError("the occasions overlap")
    if len(occasions) > MOST_OCCASIONS:
        raise EdgeError(f"that is over the limit of {MOST_OCCASIONS:,} occasions. Narrow the dates")
    return occasions


def index_of(time: str | None, occasions: Sequence[Occasion]) -> int | None:
    if not time:
        return None
    day = date.fromisoformat(time[:10])
    index = bisect_right(occasions, (day, date.max)) - 1
    return index if index >= 0 and day <= occasions[index][1] else None


def _range(text: str) -> Occasion:
    first, _, last = text.partition("..")
    try:
        occasion = parse_moment(first).date(), parse_moment(last or first).date()
    except ValueError as error:
        raise EdgeError(
            f"occasions are day, week, month, year, 10d or FROM..TO,FROM..TO, and {error}"
        ) from None
    if occasion[0] > occasion[1]:
        raise EdgeError(f"the occasion {text} ends before it starts")
    return occasion
