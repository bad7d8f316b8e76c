"""Turn the banners of one card into times, once the order of day and month is settled."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise

from edge.media.banner import US_STYLE, readings_in
from edge.store.times import Dating

BANNER = "banner"
GUESSED = "banner, taken as month first for its US style"
EITHER_ORDER = "the banner does not tell the day from the month"
_ODD_ONE = "the banner reads unlike those round it"
_NEAR = timedelta(days=3)
_CLEAR_LEAD = 2  # an order must fit more than so many times better than any other
Readings = dict[str, datetime]  # by the order of the date
Deployed = Callable[[Dating, datetime], bool]  # whether its station was in use then


def date_from_banners(card: Sequence[Dating], known_days: set[date], is_deployed: Deployed) -> None:
    """`card` is in order of name. `known_days` are those of its photos that are dated otherwise."""
    printed = [photo for photo in card if photo.banner and not photo.raw_taken_at]
    styles = defaultdict(list)
    for photo, odd in zip(
        printed, _outliers([photo.banner or "" for photo in printed]), strict=True
    ):
        if odd:
            photo.undated_reason = _ODD_ONE
        else:
            styles[_style(photo.banner or "")].append((photo, readings_in(photo.banner or "")))
    for same_style in styles.values():
        orders = _likely_orders(same_style, known_days, is_deployed)
        american = sum((photo.banner or "").endswith(US_STYLE) for photo, _ in same_style)
        may_guess = "mdy" in orders and 2 * american > len(same_style)
        for photo, readings in same_style:
            times = {readings.get(order) for order in orders}
            if len(times) == 1 and (time := times.pop()):
                photo.set_raw_time(time, BANNER)
            elif may_guess and "mdy" in readings:
                photo.set_raw_time(readings["mdy"], GUESSED)
            else:
                photo.undated_reason = EITHER_ORDER


def _outliers(banners: Sequence[str]) -> list[bool]:
    """A misread date, or a lost PM, shows between two neighbours that agree."""
    traits = [(banner.partition(" ")[0], "m" in banner.partition(" ")[2]) for banner in banners]
    return [
        0 < place < len(traits) - 1
        and any(
            before == after != between
            for before, between, after in zip(*traits[place - 1 : place + 2], strict=True)
        )
        for place in range(len(traits))
    ]


def _style(banner: str) -> tuple[bool, ...]:
    """Where the date has a full year, or a month's name."""
    return tuple(len(part) > 2 for part in banner.partition(" ")[0].split("/"))


def _likely_orders(
    banners: Sequence[tuple[Dating, Readings]], known_days: set[date], is_deployed: Deployed
) -> list[str]:
    readable = Counter(order for _, readings in banners for order in readings)
    orders = [order for order in readable if readable[order] == max(readable.values())]
    timed = {
        order: [(photo, readings[order]) for photo, readings in banners if order in readings]
        for order in orders
    }
    days = {order: sorted({time.date() for _, time in timed[order]}) for order in orders}
    evidence: tuple[Callable[[str], int], ...] = (
        lambda order: sum(
            any(abs(day - known) <= _NEAR for known in known_days) for day in days[order]
        ),
        lambda order: sum(later - earlier <= _NEAR for earlier, later in pairwise(days[order])),
        lambda order: sum(is_deployed(photo, time) for photo, time in timed[order]),
    )
    for fit_of in evidence:
        fits = {order: fit_of(order) for order in orders}
        orders = [order for order in orders if _CLEAR_LEAD * fits[order] >= max(fits.values())]
    return orders
