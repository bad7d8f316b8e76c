import pytest

from tests.season.fieldwork import every


@pytest.mark.parametrize("trigger", ["motion", None])
def test_a_motion_camera_watches_on_its_quiet_days(field, trigger):
    field.deploy("Kivi", "2026-05-10 14:20", "2026-05-20", trigger)
    field.sighting("Kivi", "2026-05-12T10:00", "2026-05-12T10:02")
    field.photos("Kivi", ["2026-05-10T14:21"])
    days = field.table("effort", "usable_hours", "seal_hours", "max_count")
    assert days == [(10, 0, 0), (24, 0, 0), (24, 1, 1), *[(24, 0, 0)] * 8]


def test_failures_and_unusable_stretches_are_not_effort(field):
    field.deploy("Kivi", "2026-05-10", "2026-05-14", failures=[("2026-05-13 06:00", "2026-05-14")])
    field.photos("Kivi", ["2026-05-10T08:00", "2026-05-12T08:00"])
    field.photos("Kivi", ["2026-05-10T22:10", "2026-05-11T03:10"], "unusable")
    field.photos("Kivi", ["2026-05-12T09:10"], "waiting")
    field.sighting("Kivi", "2026-05-14T12:00")
    assert field.table("effort", "usable_hours") == [22, 20, 23, 6, 0]
    assert set(field.table("effort", "deployed_hours", "seal_hours")) == {(24, 0)}
    assert field.table("effort", "usable_hours", first="2026-05-11", last="2026-05-11") == [20]


@pytest.mark.parametrize("trigger", ["time-lapse", None])
def test_a_time_lapse_that_takes_no_photo_is_not_watching(field, trigger):
    field.deploy("Kivi", "2026-05-10", "2026-05-12", trigger)
    field.photos("Kivi", every(60, "2026-05-10T00:05", 30))
    assert field.table("effort", "usable_hours", "max_count") == [(24, 0), (6, 0), (0, None)]


def test_effort_is_not_claimed_for_a_card_that_has_not_come_in(field):
    field.deploy("Far", "2026-05-10", "2026-05-11")
    field.deploy("Running", "2026-05-10", "2999-01-01")
    field.photos("Running", ["2026-05-11T05:40"])
    assert field.table("effort", "station", "usable_hours") == [
        *[("Far", 0)] * 2,
        ("Running", 24),
        ("Running", 6),
    ]


def test_haul_out_is_corrected_for_effort_and_ignores_hand_held_photos(field):
    field.deploy("Kivi", trigger="time-lapse")
    field.photos("Kivi", [f"2026-05-{day}T06:00" for day in (10, 11, 12, 13)])
    field.photos("Kivi", ["2026-05-10T18:00"])
    field.photos("Kivi", ["2026-05-11T18:00"], "waiting")
    field.sighting("Kivi", "2026-05-10T06:00", "2026-05-10T06:10", "2026-05-10T06:20")
    field.sighting("Kivi", "2026-05-10T18:00")
    field.sighting("Kivi", "2026-05-12T12:00", kind="survey")
    shares = dict(field.table("haul_out_by_hour", "hour", "occupancy_percent"))
    assert (shares[6], shares[12], shares[18]) == (25, None, 100)
    assert field.table("haul_out_by_day", "occupancy_percent") == [100, 0, 0, 0]
    assert field.table("stays", "from_minutes", "sightings")[:3] == [(0, 1), (10, 1), (30, 0)]
    assert field.table("sightings", "duration_minutes") == [20, 0, None]


def test_days_a_year_apart_are_in_different_seasons_and_gaps_keep_their_length(field):
    field.photos("Kivi", ["2025-05-10T06:00", "2026-05-11T06:00", "2026-05-14T06:00"])
    assert field.table("haul_out_by_day", "season", "usable_hours") == [
        ("2025", 1),
        *[("2026", hours) for hours in (1, 0, 0, 1)],
    ]
