import subprocess
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.catalogue.entries import Hints
from edge.catalogue.sources import read_source
from edge.errors import EdgeError
from tests.kit import program


def folder(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return root


def whose(root, known=(), **hints):
    """The individual of each file, or what else became of it."""
    reading = read_source(root, Hints(**hints), known)
    found = {line.what: line.outcome for line in reading.ledger if line.kind == "file"}
    found |= {str(entry.file): entry.individual for entry in reading.entries}
    return {path.removeprefix(f"{root}/"): outcome for path, outcome in found.items()}


@pytest.mark.parametrize(
    "expected",
    [
        {"Pihlajavesi/Phs001/2015/a.jpg": "Phs001", "Pihlajavesi/Phs002/b.jpg": "Phs002"},
        {"Phs001/Haukivesi/a.jpg": "Phs001", "2015/05/21/Phs002/left/b.jpg": "Phs002"},
        {
            "Lumi/right/2019/a.jpg": "Lumi",
            "Photos/Usva/May 2015/best/b.jpg": "Usva",
            "7/c.jpg": "7",
        },
        {"Pihlajavesi/Lumi/a.jpg": "not taken", "Pihlajavesi/Usva/b.jpg": "not taken"},
        {"Lumi/cam001/a.jpg": "not taken", "Usva/cam001/b.jpg": "not taken"},
        {"Kolovesi/Phs001_R.jpg": "not taken", "Kolovesi/Phs002_L.jpg": "not taken"},
        {"Kolovesi/2015/Lumi_R.jpg": "not taken", "Kolovesi/2016/Usva_L.jpg": "not taken"},
        {"Lumi/left/a.jpg": "Lumi", "Lumi/unknown/b.jpg": "Lumi", "Lumi/Lumi-2024.jpg": "Lumi"},
        {"Phs001/Phs001_R.jpg": "Phs001", "Phs001/Phs002_L.jpg": "not taken"},
        {
            "Dado/harbour_018.jpg": "Dado",
            "Dado/IMG_012_left.jpg": "Dado",
            "Dado/IMG_013_R.jpg": "Dado",
        },
        {"Phs001_R_2015.jpg": "Phs001", "Phs001 (2).jpg": "Phs001", "PH_014_L.jpg": "PH_014"},
        {"2015-05-11_V-dot_right.jpg": "V-dot", "Iso Lumi left.png": "Iso Lumi"},
        {
            "Lumi_1.jpg": "Lumi",
            "Lumi_2.jpg": "Lumi",
            "Usva_1.jpg": "Usva",
            "Phs001_2.jpg": "Phs001",
        },
        {"Phs_1.jpg": "Phs_1", "Phs_2.jpg": "Phs_2", "L-014_R.jpg": "L-014"},
        {"IMG_0001.JPG": "not taken", "DSC00012_left.jpg": "not taken", "2015/9.jpg": "not taken"},
        {"Lumi/a.jpg": "Lumi", "map.png": "not taken", "Usva_left.jpg": "Usva"},
        {"unknown/a.jpg": "passed over", "Kolovesi/Unidentified/b.jpg": "passed over"},
        {"NA/a.jpg": "NA", "★/b.jpg": "★", "Phs001?/c.jpg": "passed over"},
        {"Lumi/a.CR2": "not taken", "Lumi/notes.txt": "passed over", "Lumi/b.heic": "Lumi"},
    ],
)
def test_a_photos_place_names_it_or_else_it_is_not_taken(tmp_path, expected):
    assert whose(folder(tmp_path, *expected)) == expected


def test_a_layout_or_a_known_name_settles_what_is_unclear(tmp_path):
    folder(tmp_path, "Kolovesi/Lumi/2019/a_left.jpg", "b.jpg")
    unclear = read_source(tmp_path, Hints()).ledger[0].note
    assert "could be Kolovesi or Lumi. Say which, as in --layout '*/{individual}" in unclear
    assert whose(tmp_path, known={"lumi"})["Kolovesi/Lumi/2019/a_left.jpg"] == "Lumi"
    (entry,) = read_source(tmp_path, Hints(layout="{place}/{individual}")).entries
    assert (entry.individual, entry.place, entry.view, entry.year) == (
        "Lumi",
        "Kolovesi",
        "left",
        2019,
    )
    with pytest.raises(EdgeError, match=r"needs {individual}"):
        whose(tmp_path, layout="{name}")


def test_a_lake_that_was_once_enrolled_as_a_seal_does_not_pool_them_again(tmp_path):
    folder(tmp_path, "Pihlajavesi/Phs001/a.jpg")
    assert whose(tmp_path, known={"pihlajavesi"}) == {"Pihlajavesi/Phs001/a.jpg": "not taken"}


def test_a_file_name_gives_the_view_and_the_date(tmp_path):
    folder(tmp_path, "Dado_2015-06-08_R.jpg", "Phs001_vasen_2015.jpg")
    facts = [(it.view, it.date, it.year) for it in read_source(tmp_path, Hints()).entries]
    assert facts == [("right", datetime(2015, 6, 8), None), ("left", None, 2015)]


PARTS = st.sampled_from(
    ["Lumi", "Phs001", "left", "2015", "05", "unknown", "IMG_1", "_", "ä b", "?"]
)


@given(st.sets(st.lists(PARTS, min_size=1, max_size=3).map("/".join), min_size=1, max_size=6))
def test_every_file_is_accounted_for(tmp_path_factory, stems):
    names = {f"{stem}.{suffix}" for stem in stems for suffix in ("jpg", "txt")}
    assert whose(folder(tmp_path_factory.mktemp("lab"), *names)).keys() == names


def tagged(path, *tags, sidecar=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 8)).save(path)
    target = ["-o", f"{path}.xmp"] if sidecar else ["-overwrite_original"]
    command = [program("exiftool"), "-q", *(f"-{tag}" for tag in tags), *target, path]
    if tags:
        subprocess.run(command, check=True)


def test_keywords_are_read_as_digikam_and_camtrapr_keep_them(tmp_path):
    species = "XMP-lr:HierarchicalSubject=Species|Ringed seal"
    tagged(tmp_path / "StationA/1.jpg", species, "XMP-lr:HierarchicalSubject=Individual|Sälli")
    tagged(tmp_path / "StationA/2.jpg", "XMP-digiKam:TagsList=individual/Usva", sidecar=True)
    tagged(tmp_path / "StationA/3.jpg", "IPTC:Keywords=seal", "IPTC:Keywords=ID: Phs007")
    tagged(tmp_path / "StationB/4.jpg", species, "XMP-lr:HierarchicalSubject=Norpat|Lumi")
    assert whose(tmp_path) == {
        "StationA/1.jpg": "Sälli",
        "StationA/2.jpg": "Usva",
        "StationA/2.jpg.xmp": "read",
        "StationA/3.jpg": "Phs007",
        "StationB/4.jpg": "not taken",
    }
    assert whose(tmp_path, keyword="norpat")["StationB/4.jpg"] == "Lumi"


def test_a_plain_keyword_names_only_a_photo_that_has_no_other_name(tmp_path):
    for name, word in {"IMG_1.jpg": "Lumi", "IMG_2.jpg": "Usva", "Aalto/3.jpg": "sunny"}.items():
        tagged(tmp_path / name, "IPTC:Keywords=Saimaa", f"IPTC:Keywords={word}")
    assert whose(tmp_path)["IMG_1.jpg"] == "Lumi"
    assert whose(tmp_path)["Aalto/3.jpg"] != "sunny"


def table(tmp_path, text, **columns):
    (tmp_path / "a.csv").write_text(text)
    return read_source(tmp_path / "a.csv", Hints(columns))


def news(reading):
    return [
        (it.what.rpartition(", ")[2], it.outcome, it.note) for it in reading.ledger if it.is_news
    ]


def test_the_user_says_which_column_is_which(tmp_path):
    assert table(tmp_path, "ID,Sex\nPhs001,F").entries[0].individual == "Phs001"
    with pytest.raises(EdgeError, match=r"Its columns are: Tunnus, Sp\. Say which .* --column"):
        table(tmp_path, "Tunnus,Sp\nPhs001,F")
    (entry,) = table(tmp_path, "Tunnus,Sp\nPhs001,F", individual="tunnus", sex="Sp").entries
    assert (entry.individual, entry.details) == ("Phs001", {"sex": "female"})
    with pytest.raises(EdgeError, match=r"has no column Sukup\. Its columns are: ID, Sp"):
        table(tmp_path, "ID,Sp\nPhs001,F", sex="Sukup")
    with pytest.raises(EdgeError, match="both give the individual: ID and Name"):
        table(tmp_path, "ID,Name\nPhs001,Lumi")
    assert table(tmp_path, "ID,Name\nPhs001,Lumi", individual="ID").entries[0].aliases == ("Lumi",)


def test_a_bad_cell_costs_only_itself_and_unknown_is_no_seal(tmp_path):
    rows = "ID,Date,Sex,Side\nA,32.5.2015,F,L\nB,1.5.2015,juv,up\nunknown,,,\nNA,,F,\n,,M,\n'NA,,,"
    reading = table(tmp_path, f"{rows}\nTotal,,,")
    assert [(it.individual, it.date, it.view, it.details) for it in reading.entries] == [
        ("A", None, "left", {"sex": "female"}),
        ("B", datetime(2015, 5, 1), "unknown", {}),
        ("NA", None, "unknown", {}),
    ]
    said = "\n".join(map(": ".join, news(reading)))
    for words in (
        "line 2: not taken: date: '32.5.2015' is not a date",
        "line 3: not taken: sex: 'juv' is neither",
        "line 3: not taken: view: 'up' is not a choice",
        "line 4: passed over: 'unknown' is no name",
        "line 5: passed over: 'NA' is no name",
        "line 6: passed over: no individual is named",
    ):
        assert words in said


def test_a_table_shows_whether_its_dates_are_day_first(tmp_path):
    dates = [it.date for it in table(tmp_path, "ID,Date\nA,01/02/2015\nA,6/25/2015").entries]
    assert dates == [datetime(2015, 1, 2), datetime(2015, 6, 25)]
    assert "more than one date" in news(table(tmp_path, "ID,Date\nA,01/02/2015"))[0][2]


def test_every_sheet_and_column_of_a_workbook_is_accounted_for(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ask Aino before editing"])
    sheets = {
        "Seals": [["ID", "Tag", "Born"], ["Phs001", "red 31", 2011]],
        "Seen": [
            ["ID", "Date", "Observer"],
            *(["Phs001", datetime(2015, 5, 1), who] for who in "AB"),
        ],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    reading = read_source(tmp_path / "a.xlsx", Hints())
    assert [(it.details, it.encounter_details) for it in reading.entries] == [
        ({"Tag": "red 31", "birth_year": "2011"}, {}),
        ({}, {"Observer": "A"}),
        ({}, {"Observer": "B"}),
    ]
    assert [it.what for it in reading.ledger if it.kind in ("sheet", "column")] == [
        *("Sheet", "ID", "Tag", "Born", "Date", "Observer")
    ]
