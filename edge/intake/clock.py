"""Signs that a camera's clock was wrong."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from edge.vocabulary import AHEAD

IMPOSSIBLE = "impossible date"
JUMPED_BACK = "clock jumped back"
JUMPED_AHEAD = "clock jumped ahead"
OUTSIDE = "outside the station's deployments"
SLACK = timedelta(minutes=10)  # a clock that has drifted is set back by less
_EARLIEST = datetime(2002, 1, 1)  # a camera that has lost its clock starts in 1970, 1980 or 2000
_LATEST = datetime(2080, 1, 1)
_WRITTEN = datetime(2027, 1, 1)  # a machine whose clock is earlier than this has lost it
_WRONG_YEAR = timedelta(days=330)  # a machine without a network may lag by months
_ZONES = timedelta(days=2)
_MOST_JUMPS = 0.2  # of all steps. With more, the numbers are not in the order of taking


def flag_alone(time: datetime, now: datetime) -> str | None:
    """What can be said of a time without looking at its neighbours."""
    if not _EARLIEST <= time <= (now + _WRONG_YEAR if now > _WRITTEN else _LATEST):
        return IMPOSSIBLE
    return AHEAD if time > now + _ZONES else None


def find_jumps(times: Sequence[datetime]) -> dict[int, str]:
    """The places of the times to doubt, given in the order that a camera numbered its photos.

    Wherever the time goes back, either the photos just before are ahead, or the photos just after
    are behind. The longer consistent stretch is trusted.
    """
    jumps = sum(later < earlier for earlier, later in pairwise(times))
    if jumps > max(2, _MOST_JUMPS * len(times)) or jumps == len(times) - 1 > 1:
        return {}
    flags: dict[int, str] = {}
    trusted: list[int] = []
    place = 0
    while place < len(times):
        if not trusted or times[place] >= times[trusted[-1]] - SLACK:
            trusted.append(place)
            place += 1
            continue
        start = bisect_right(trusted, times[place] + SLACK, key=times.__getitem__)
        ahead = trusted[min(start, len(trusted) - 1) :]
        later = (later for later in range(place, len(times)) if times[later] >= times[ahead[-1]])
        behind = range(place, next(later, len(times)))
        before = times[trusted[start - 1]] if start else None
        if _was_ahead(times, before, ahead, behind):
            flags |= dict.fromkeys(ahead, JUMPED_AHEAD)
            del trusted[-len(ahead) :]
        else:
            flags |= dict.fromkeys(behind, JUMPED_BACK)
            place = behind.stop
    for earlier, next_trusted in pairwise(trusted):  # a sound photo may lie between two faults
        for place in range(earlier + 1, next_trusted):
            if times[earlier] <= times[place] <= times[next_trusted]:
                del flags[place]
    return flags


def _was_ahead(
    times: Sequence[datetime], before: datetime | None, ahead: Sequence[int], behind: range
) -> bool:
    first, last, landed = times[ahead[0]], times[ahead[-1]], times[behind[0]]
    was_reset = (landed.month, landed.day) == (1, 1) and last - landed > _ZONES
    if was_reset or (before and first - before < (last - landed) / 2):
        return False  # nothing shows that the clock ever jumped ahead
    after = times[behind.stop] if behind.stop < len(times) else None
    # A clock that leaves and comes back joins the photos on either side into one stretch.
    ahead_returns = _comes_back(before, first, landed) and 2 * len(ahead) < len(times)
    behind_returns = _comes_back(last, times[behind[-1]], after) and 2 * len(behind) < len(times)
    if ahead_returns != behind_returns:
        return ahead_returns
    return len(ahead) < len(behind)


def _comes_back(before: datetime | None, stray: datetime, after: datetime | None) -> bool:
    return bool(before and after and abs(after - before) < abs(stray - before) / 2)
