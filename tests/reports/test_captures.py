import pytest

from tests.reports.test_reports import table


@pytest.fixture
def years(field):
    field.deploy("Kivi", "2018-05-01", "2018-05-14")
    field.enrol("Old", "2015-05-20T12:00:00")
    field.sighting("Mökki", "2011-06-01", name="Rover", kind="survey", photographer="A visitor")
    field.sighting("Selkä", "2017-05-01T10:00", name="Old", kind="survey", view="right")
    field.sighting("Kivi", "2018-05-02T10:00", name="Rover", quality="fair")
    field.sighting("Kivi", "2018-05-10T10:00", name="Old")
    field.sighting("Kivi", "2018-05-11T10:00")
    field.sighting("Kivi", None, name="Old")
    return field


def histories(edge, folder, *options):
    said = edge("report", "--format", "capture-history", "--output", folder, *options).stdout
    rows = table(folder / "history.txt", delimiter="\t")
    return {row["individual"]: row["ch"] for row in rows}, said


@pytest.mark.usefixtures("years")
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {"Old": "....1.11", "Rover": "1...0.01"}),
        ("--source camera", {"Old": "1", "Rover": "1"}),
        ("--source boat --source past", {"Old": "1.1"}),
        ("--source citizen", {"Rover": "1"}),
        ("--view right", {"Old": "10"}),
        ("--quality good --from 2015-01-01", {"Old": "1.11"}),
    ],
)
def test_past_encounters_count_and_unsurveyed_years_are_dots(edge, tmp_path, options, expected):
    assert histories(edge, tmp_path, "--occasions", "year", *options.split())[0] == expected


@pytest.mark.usefixtures("years")
def test_weeks_span_the_fieldwork_and_all_that_is_left_out_is_said(edge, tmp_path):
    found, said = histories(edge, tmp_path, "--source", "camera", "--source", "past")
    assert found == {"Old": "010", "Rover": "100"}
    for what in ("source: 2", "without a date: 1", "outside the occasions: 1", "has reviewed: 1"):
        assert what in said
    occasions = table(tmp_path / "occasions.csv")
    assert [(row["station_days"], row["usable_hours"]) for row in occasions] == [
        ("6", "144"),
        ("7", "168"),
        ("1", "24"),
    ]


def test_an_enrolled_citizens_photo_is_no_survey(field, edge, tmp_path):
    field.enrol("Old", "2024-05-20T12:00:00", Source="Citizen")
    field.sighting("Kivi", "2026-05-02T10:00", name="Young")
    assert histories(edge, tmp_path, "--occasions", "year")[0] == {"Old": "1.0", "Young": "..1"}


def test_names_that_are_made_plain_stay_apart(field, edge, tmp_path):
    for name in ("A B", "A_B", "NA", "#1 'x'"):
        field.sighting("Kivi", "2026-05-02T10:00", name=name)
    assert set(histories(edge, tmp_path)[0]) == {"A_B", "A_B_", "_NA", "_1__x_"}


def test_secr_gets_a_trap_for_each_position_with_its_usage(field, edge, tmp_path):
    field.deploy("Iso kivi", "2026-05-04", "2026-05-10")
    field.deploy("Iso kivi", "2026-05-11", "2026-05-14", latitude=61.5532)
    field.sighting("Iso kivi", "2025-05-05T10:00", name="A")
    for day in ("05", "06", "12"):
        field.sighting("Iso kivi", f"2026-05-{day}T10:00", name="A")
    field.sighting("Nowhere", "2026-05-05T10:00", name="B")
    report = "report", "--format", "secr", "--output", tmp_path
    assert "--exact-positions" in edge.fails(*report)
    said = edge(*report, "--exact-positions").stdout
    assert "with a position and effort: 1" in said
    assert "photos of other seasons, which --from and --to select: 1" in said
    captures, traps, effort = (
        [line.split() for line in (tmp_path / f"{name}.txt").read_text().splitlines()[1:]]
        for name in ("captures", "traps", "effort")
    )
    assert captures == [
        ["2026", "A", "1", "Iso_kivi", "NA"],
        ["2026", "A", "2", "Iso_kivi_2", "NA"],
    ]
    assert [(name, usage) for name, _, _, usage in traps] == [
        ("Iso_kivi", "10"),
        ("Iso_kivi_2", "01"),
    ]
    assert int(traps[1][2]) - int(traps[0][2]) == pytest.approx(1114, abs=2)
    assert [row[1:] for row in effort] == [["7.000", "0.000"], ["0.000", "4.000"]]
