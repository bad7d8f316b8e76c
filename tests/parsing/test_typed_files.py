import re
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.catalogue.sources import read_entries
from edge.config import load_config
from edge.errors import EdgeError
from edge.parsing.labels.formats import read_labels
from edge.parsing.station_tables import read_deployments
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
        (CLEAN.replace("61.5", "615"), "line 2: latitude: '615' is too large. Give at most 90"),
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
        ("threshold: 7", "threshold: '7' is too large. Give at most 1$"),
        ("port: 1\nport: 2", "twice"),
        ("port: 1\nPort: 2", "twice"),
        ("rescan_seconds: inf", "rescan_seconds: 'inf' is not a number, such as 0.5$"),
        ("workers: 2.5", "workers: '2.5' is not a whole number, such as 3$"),
        ("stall_seconds: 0", "stall_seconds: '0' is too small. Give more than 0$"),
        ("every_frame: maybe", "every_frame: 'maybe' is neither true nor false$"),
        ("method: sift", "method: 'sift' is not a .* Give 'default', 'norppa' or 'hotspotter'$"),
        ("watch: /media", "watch: '/media' is not a list. Put the items in brackets"),
        ("password: norppa", "password: the password is too short. Give at least 8 characters$"),
        ("port: 1\ntitle: a: b", "line 2: cannot read 'title: a: b' as YAML"),
        ('title: "Saimaa\n', "line 1: cannot read 'title: \"Saimaa' as YAML"),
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
    (one,) = read_entries(tmp_path)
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


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serve", "--threshold", "7"], "'--threshold': '7' is too large. Give at most 1"),
        (["serve", "--threshold", "nan"], "'--threshold': 'nan' is not a number, such as 0.5"),
        (["serve", "--workers", "two"], "'--workers': 'two' is not a whole number, such as 3"),
        (["eval", "reid", "--scale", "0,01"], "'0,01' is too small. Give at least 0.05"),
    ],
)
def test_a_wrong_option_is_refused_in_the_words_of_a_wrong_setting(edge, arguments, message):
    assert edge(*arguments, exit_code=2).stderr.endswith(f"{message}\n")


def stations_in(path):
    return [(found.station, found.start, found.tiles) for found in read_deployments(path)]


def seals_in(path):
    return [(found.individual, found.date, found.outline) for found in read_entries(path)]


def port_in(path):
    return load_config(named=path).port


def occasions_in(path):
    return choose_occasions(path.read_text(), date(2026, 5, 1), date(2026, 5, 12))


MAY_1 = datetime(2026, 5, 1)
TEN_DAYS = [(date(2026, 5, 1), date(2026, 5, 10)), (date(2026, 5, 11), date(2026, 5, 12))]
# A reader, its file with a gap, what the gap should hold, and what is then read.
GAPS = [
    (stations_in, "a.csv", "station,start,tiles\nKivi,{},2", "1.5.2026", [("Kivi", MAY_1, 2)]),
    (stations_in, "a.yaml", "- station: Kivi\n  tiles: {}", "3", [("Kivi", None, 3)]),
    (seals_in, "a.csv", "individual;date\nLumi;{}", "2026-05-01", [("Lumi", MAY_1, None)]),
    (
        seals_in,
        "a.csv",
        "individual;outline\nLumi;{}",
        "[[0, 0], [9, 0], [9, 5]]",
        [("Lumi", None, [(0, 0), (9, 0), (9, 5)])],
    ),
    (port_in, "a.yaml", "port: {}", "8000", 8000),
    (occasions_in, "a.txt", "{}", "10d", TEN_DAYS),
]
NONSENSE = st.lists(st.sampled_from([*"äq:._ 9", "nan", "1e999", "~x"]), max_size=6).map("".join)
JARGON = re.compile(r"Input should|should (have|match)|Field required|Expecting|<unicode|\w\[")


def test_a_coco_file_is_refused_without_the_names_of_types(tmp_path):
    content = '{"images": [], "annotations": [{"image_id": 1, "segmentation": [["x"]]}]}'
    with pytest.raises(EdgeError, match="categories: missing") as refusal:
        read_labels(saved(tmp_path, "a.json", content))
    assert "annotations.0.segmentation.0.0: 'x' is not a number" in str(refusal.value)
    assert not JARGON.search(str(refusal.value))


@pytest.mark.parametrize(("read", "name", "text", "right", "expected"), GAPS)
@given(nonsense=NONSENSE)
def test_a_right_value_is_read_and_nonsense_in_its_place_is_shown_and_refused(
    tmp_path_factory, read, name, text, right, expected, nonsense
):
    folder, wrong = tmp_path_factory.getbasetemp(), f"q{nonsense}q"
    assert read(saved(folder, name, text.format(right))) == expected
    with pytest.raises(EdgeError) as refusal:
        read(saved(folder, name, text.format(wrong)))
    assert wrong.partition("..")[0] in str(refusal.value)
    assert read is occasions_in or name in str(refusal.value)
    assert not JARGON.search(str(refusal.value))
