"""A time-lapse camera's interval, told from the times of its photos."""

from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

from edge.store import season
from edge.store.database import Store
from edge.store.records import Camera

_PHOTOS_EACH_WAY = 40
_BURST = timedelta(seconds=50)  # frames this close come from one trigger
_DRIFT = 0.05


def interval_near(store: Store, camera: Camera, time: str, trigger: str | None) -> timedelta | None:
    """None for a motion camera. Where no trigger is declared, most gaps must be alike."""
    if trigger == "motion":
        return None
    times = map(datetime.fromisoformat, season.times_near(store, camera, time, _PHOTOS_EACH_WAY))
    gaps = [later - earlier for earlier, later in pairwise(times) if later - earlier > _BURST]
    if not gaps:
        return None
    usual = median_low(gaps)
    alike = sum(abs(gap - usual) <= _DRIFT * usual for gap in gaps)
    return usual if trigger == "time-lapse" or alike > max(1, len(gaps) / 2) else None
