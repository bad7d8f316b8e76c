"""Signs that a camera's clock was wrong."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from edge.vocabulary import AHEAD

IMPOSSIBLE = "impossible date"
JUMPED_BACK = "clock jumped back"
JUMPED_AHEAD = "clock jumped ahead"
OUTSIDE = "outside the station's deployments"
_EARLIEST = datetime(2002, 1, 1)  # a camera that has lost its clock starts in 1970, 1980 or 2000
_LATEST = datetime(2080, 1, 1)
_WRITTEN = datetime(2027, 1, 1)  # a machine whose clock is earlier than this has lost it
_WRONG_YEAR = timedelta(days=330)  # a machine without a network may lag by months
_ZONES = timedelta(days=2)
_LONGEST_GLITCH = 3  # photos, after which the clock is right again
_SLACK = timedelta(minutes=2)


def flag_times(
    times: Sequence[datetime | None], now: datetime, one_camera: bool
) -> list[str | None]:
    """One flag or None for each time, given in the order that the camera numbered its photos."""
    limit = now + _WRONG_YEAR if now > _WRITTEN else _LATEST
    flags: list[str | None] = []
    sound: list[tuple[int, datetime]] = []  # each with its place, and the latest time so far
    for time in times:
        if time is None or not _EARLIEST <= time <= limit:
            flags.append(IMPOSSIBLE if time else None)
            continue
        stray = [one for one in sound[-_LONGEST_GLITCH:] if one[1] > time + _ZONES]
        if one_camera and 0 < len(stray) < len(sound) and sound[-len(stray) - 1][1] <= time:
            for place, _ in stray:
                flags[place] = JUMPED_AHEAD
            del sound[-len(stray) :]
        latest = sound[-1][1] if sound else time
        if one_camera and time < latest - _SLACK:
            flags.append(JUMPED_BACK)
        else:
            sound.append((len(flags), max(latest, time)))
            flags.append(AHEAD if time > now + _ZONES else None)
    return flags
