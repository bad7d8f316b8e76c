import pytest

from edge.season.positions import Position, UtmZone


@pytest.fixture
def lake(field):
    field.deploy("Kivi", latitude=61.5, longitude=28.2)
    field.deploy("Luoto", latitude=61.61, longitude=28.2)
    field.enrol("Old", "2015-05-20T12:00:00", place="kivi")
    field.enrol("Undated")
    field.sighting("Kivi", "2025-05-10T10:00", name="Rover")
    field.sighting("Kivi", "2026-05-10T10:00", "2026-05-10T11:00", name="Rover")
    field.sighting("Kivi", "2026-05-11T23:50", "2026-05-12T00:10", name="Rover", view="right")
    field.sighting("Luoto", "2026-05-12T06:10", name="Rover")
    field.sighting("Luoto", "2026-05-12T08:00", name="Undated")
    field.sighting("Luoto", "2026-05-13T08:00", name="Pup")
    field.sighting("Luoto", "2026-05-14T08:00")
    return field


def test_individuals_are_new_in_the_season_of_their_first_record(lake):
    columns = "season", "new", "known", "ever_recorded", "sightings", "unreviewed_sightings"
    assert lake.table("seasons", *columns) == [
        ("2015", 1, 0, 1, 0, 0),
        ("2025", 1, 0, 2, 1, 0),
        ("2026", 1, 2, 4, 6, 1),
    ]
    assert lake.table("discovery", "date", "records", "individuals", "new", first="2026-01-01") == [
        ("2026-05-10", 1, 1, 0),
        ("2026-05-11", 2, 1, 0),
        ("2026-05-12", 4, 2, 0),
        ("2026-05-13", 5, 3, 1),
    ]


def test_chosen_dates_are_one_season_even_across_new_year(lake):
    rows = lake.table("seasons", "season", "individuals", first="2025-11-01", last="2026-05-11")
    assert rows[-2:] == [("2025-01-01 to 2025-10-31", 1), ("2025-11-01 to 2026-05-11", 1)]


def test_first_and_last_seen_take_in_past_encounters(lake):
    rows = lake.table("individuals", "individual", "first_seen", "last_seen", "views")
    assert rows[0] == ("Old", "2015-05-20T12:00:00", "2015-05-20T12:00:00", None)
    assert rows[2] == ("Rover", "2025-05-10T10:00:00", "2026-05-12T06:10:00", "left; right")


def test_fidelity_and_movements(lake):
    columns = "individual", "days", "main_station", "main_percent", "range_km", "returned"
    assert lake.table("fidelity", *columns, first="2026-01-01")[:2] == [
        ("Pup", 1, "Luoto", 100, 0, None),
        ("Rover", 3, "Kivi", 67, 12, "yes"),
    ]
    columns = "from_station", "to_station", "moves", "distance_km", "shortest_hours"
    assert lake.table("movements", *columns, exact_positions=True) == [
        ("Kivi", "Luoto", 1, 12.23, 6)
    ]
    assert lake.table("fidelity", "main_station", last="2015-12-31") == ["Kivi"]


@pytest.mark.parametrize(
    ("position", "epsg", "metres"),
    [
        ((61.5432, 28.2678), 32635, (567392.981, 6823949.44)),
        ((-54.3, -36.5), 32724, (662676.903, 3980216.452)),
    ],
)
def test_metres_agree_with_proj(position, epsg, metres):
    zone = UtmZone.at(Position(*position))
    assert (zone.epsg, zone.metres(Position(*position))) == (epsg, pytest.approx(metres, abs=0.01))
