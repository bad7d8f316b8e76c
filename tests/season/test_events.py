import random
from datetime import datetime, timedelta

import pytest

from tests.season.fieldwork import every


def test_a_sighting_is_never_divided(field):
    field.deploy("Kivi")
    field.sighting("Kivi", *every(45, "2026-05-10T10:00", 3))
    field.sighting("Kivi", "2026-05-10T12:15")
    assert field.table("events", "photos", "sightings") == [(3, 1), (1, 1)]
    assert field.table("sightings", "event") == field.table("events", "event")


@pytest.mark.parametrize("trigger", ["time-lapse", None])
@pytest.mark.parametrize("minutes", [60, 180])
def test_events_follow_a_time_lapses_own_interval(field, minutes, trigger):
    field.deploy("Kivi", trigger=trigger)
    times = every(minutes, "2026-05-10T00:00", 12)
    field.photos("Kivi", times)
    for frame in (2, 3, 4, 6, 7):
        field.sighting("Kivi", times[frame])
    assert field.table("events", "start", "end") == [(times[2], times[4]), (times[6], times[7])]


def test_two_cameras_or_deployments_never_share_an_event(field):
    field.deploy("Kivi", "2026-05-01", "2026-05-10 10:05")
    field.deploy("Kivi", "2026-05-10 10:06", "2026-05-20")
    field.sighting("Kivi", "2026-05-10T10:00")
    field.sighting("Kivi", "2026-05-10T10:01", scene=1)
    field.sighting("Kivi", "2026-05-10T10:10")
    assert field.table("events", "photos") == [1, 1, 1]


def test_each_of_many_overlapping_sightings_lies_in_one_event(field):
    chance = random.Random(1)
    field.deploy("Kivi")
    for _ in range(60):
        start = datetime(2026, 5, 10) + timedelta(minutes=chance.randrange(12000))
        field.sighting(
            "Kivi", *every(chance.randint(1, 65), start.isoformat(), chance.randint(1, 4))
        )
    rows = field.table("events", "event", "start", "end")
    spans = {event: span for event, *span in rows}
    assert 20 < len(spans) < 60
    assert sum(field.table("events", "sightings")) == 60
    for event, first, last in field.table("sightings", "event", "first_at", "last_at"):
        assert spans[event][0] <= first <= last <= spans[event][1]
