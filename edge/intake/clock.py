"""Signs that a camera's clock was wrong."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

IMPOSSIBLE = "impossible date"
JUMPED_BACK = "clock jumped back"
OUTSIDE = "outside the station's deployments"
_EARLIEST = datetime(2002, 1, 1)  # a camera that has lost its clock starts in 1970, 1980 or 2000
_AHEAD = timedelta(days=2)  # more than any time zone
_SLACK = timedelta(minutes=2)


def flag_times(
    times: Sequence[datetime | None], now: datetime, one_camera: bool
) -> Iterator[str | None]:
    """One flag or None for each time, given in the order that the camera numbered its photos."""
    latest = _EARLIEST
    for time in times:
        if time is None:
            yield None
        elif not _EARLIEST <= time <= now + _AHEAD:
            yield IMPOSSIBLE
        elif one_camera and time < latest - _SLACK:
            yield JUMPED_BACK
        else:
            latest = max(latest, time)
            yield None
