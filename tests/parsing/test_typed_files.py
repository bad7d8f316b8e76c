from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.catalogue.entries import read_entries
from edge.config import load_config
from edge.errors import EdgeError
from edge.parsing.labels.formats import read_labels
from edge.parsing.stations import read_deployments
from edge.parsing.typed import parse_moment, parse_shift, parse_utc_offset
from edge.season.occasions import choose_occasions
from edge.text import folder_name

CLEAN = """station,start,end,latitude,longitude,utc_offset,trigger
Sääksi,2026-05-01,2026-06-30,61.5,28.25,+03:00,time-lapse
"""


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.csv", "Station,,\nSite,Saimaa\n" + CLEAN),
        ("a.csv", CLEAN.replace("trigger", "trigger,site").replace("lapse", "lapse,Saimaa")),
        ("a.csv", CLEAN.replace("+03:00", "3.00.00")),
        (
            "a.CSV",
            (
                "Kamerat 2026;;\n;;\nSTATION;Start;End;Lat;Lon;UTC offset;Trigger\n\nSääksi"
                " ;1.5.2026;30.6.2026;61,5;28,25;3;Timelapse\n;;;;;;\n"
            ),
        ),
        (
            "a.yaml",
            (
                "stations:\n- {Station: Sääksi, start: 2026-05-01, end: 30 June 2026, latitude:"
                " 61.5, longitude: 28.25, utc_offset: +3:00, trigger: time-lapse}"
            ),
        ),
    ],
)
def test_stations_are_the_same_however_they_were_saved(tmp_path, name, content):
    (clean,) = read_deployments(saved(tmp_path, "clean.csv", CLEAN))
    assert (clean.end, clean.utc_offset) == (datetime(2026, 6, 30, 23, 59, 59), "+03:00")
    assert read_deployments(saved(tmp_path, name, content)) == [clean]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("2026-05-01", "01/05/2026"), "line 2.*more than one date"),
        (CLEAN.replace("61.5", "615"), "line 2: latitude"),
        (CLEAN.replace("61.5", "61,5"), "more cells than the header"),
        (CLEAN + "sääksi,2026-06-01,2026-07-01", "overlap"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.replace("2026-05-01", "26-05-13"), "more than one date"),
        (CLEAN.replace("Sääksi", '"Sääksi') + "Kivi", "line 2: a quote is not closed"),
        ("a,b\n1,2", "no header row"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(EdgeError, match=f"a.csv.*{cause}"):
        read_deployments(saved(tmp_path, "a.csv", content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("treshold: 0.5", "unknown key 'treshold'"),
        ("threshold: 7", "threshold: .*less than"),
        ("port: 1\nport: 2", "twice"),
        ("port: 1\nPort: 2", "twice"),
        ("rescan_seconds: inf", "rescan_seconds: .*finite"),
        ("data: ~seals/a", "no home folder ~seals"),
        ("title: Sääksi".encode("cp1252"), "Save it as UTF-8"),
        ("- a", "key: value"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, content, cause):
    with pytest.raises(EdgeError, match=f"c.yaml.*{cause}"):
        load_config(named=saved(tmp_path, "c.yaml", content))


def test_half_a_character_is_shown_in_the_message(tmp_path):
    with pytest.raises(EdgeError, match="start: '\N{REPLACEMENT CHARACTER}' is not a date"):
        read_deployments(saved(tmp_path, "a.yaml", r'- {station: Kivi, start: "\ud800"}'))


def test_settings_take_a_decimal_comma_and_any_case(tmp_path):
    config = load_config(named=saved(tmp_path, "c.yaml", "threshold: 0,45\nmethod: HotSpotter"))
    assert (config.threshold, config.method) == (0.45, "hotspotter")


@pytest.mark.parametrize("region", ["0 0,4 1 1", "0 .4 1 1", "0,0.4,1,1", "[0, 0.4, 1, 1]"])
def test_a_region_is_four_numbers_however_they_are_parted(tmp_path, region):
    (one,) = read_deployments(saved(tmp_path, "a.csv", f"station;region\nKivi;{region}"))
    assert one.region == (0, 0.4, 1, 1)


def test_a_catalogue_from_windows_names_each_photo_once(tmp_path):
    (tmp_path / "Päivi").mkdir()
    photo = saved(tmp_path, "Päivi/IMG_1.JPG", "x")
    rows = "Name;File;Date;Time;Place\nPäivi;päivi\\img_1.jpg;3.5.2024;8.30;Iso  Kivi"
    saved(tmp_path, "Catalogue.CSV", rows)
    (one,), _ = read_entries(tmp_path)
    assert (one.file, one.date, one.place) == (photo, datetime(2024, 5, 3), "Iso Kivi")


def test_the_data_folder_is_the_options_then_the_variables_then_the_files(tmp_path, monkeypatch):
    assert load_config().data == tmp_path / "home/data/seal-edge"
    (user := tmp_path / "home/config/seal-edge").mkdir(parents=True)
    saved(user, "config.yaml", "data: mine\nport: 1")
    assert load_config().data == user / "mine"
    monkeypatch.setenv("EDGE_DATA", str(tmp_path / "variable"))
    assert load_config().data == tmp_path / "variable"
    assert (load_config(tmp_path / "option").data, load_config().port) == (tmp_path / "option", 1)


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y klo %H.%M.%S", "%Y:%m:%d %H:%M:%S", "%d %b %Y %I:%M:%S %p"]
    ),
)
def test_any_spelling_of_a_moment_gives_that_moment(moment, spelling):
    assert parse_moment(moment.strftime(spelling)) == moment.replace(microsecond=0)


@given(st.integers(-48, 56), st.integers(-(10**6), 10**6))
def test_offsets_and_shifts_keep_their_value(quarters, minutes):
    sign, (hours, rest) = "-" if quarters < 0 else "+", divmod(abs(quarters) * 15, 60)
    assert (
        parse_utc_offset(f"UTC{quarters / 4:+g}")
        == parse_utc_offset(f"{sign}{hours}:{rest:02}")
        == f"{sign}{hours:02}:{rest:02}"
    )
    assert parse_shift(
        f"{'-' if minutes < 0 else ''}{abs(minutes) // 60}h{abs(minutes) % 60}m"
    ) == timedelta(minutes=minutes)


@given(st.text())
def test_any_name_makes_one_harmless_folder(name):
    folder = folder_name(name)
    assert 0 < len(folder.encode()) <= 120
    assert "/" not in folder
    assert not folder.startswith(".")


NAMES = 'station individual file date start outline region utc port watch "regions" "filename"'
VALUES = '"annotations" "images" null 2026-05-01 1e999 nan ~x .. 10d *a'
WORDS = st.sampled_from([*"\n,;\t\"'{}[]:-. 09ä\0", "\n- ", "&a ", *NAMES.split(), *VALUES.split()])


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.csv", read_deployments),
        ("a.yaml", read_deployments),
        ("a.csv", read_entries),
        ("a.json", read_labels),
        ("a.yaml", lambda path: load_config(named=path)),
        (
            "a.txt",
            lambda path: choose_occasions(
                path.read_text(), datetime(2026, 5, 1).date(), datetime(2026, 6, 1).date()
            ),
        ),
    ],
)
@given(
    head=st.sampled_from(
        [
            "",
            "station,start,region,utc\n",
            "individual;date;outline;file\n",
            "- station: a\n  ",
            '{"a": {',
            "data: ",
        ]
    ),
    words=st.lists(WORDS, max_size=14),
)
def test_nonsense_gives_a_result_or_a_message(tmp_path_factory, name, read, head, words):
    path = saved(tmp_path_factory.getbasetemp(), name, head + "".join(words))
    try:
        outcome = read(path)
    except EdgeError as error:
        outcome = str(error)
    assert outcome not in (None, "")
