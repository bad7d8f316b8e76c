import pytest

from edge.intake.cards import CardFinder
from tests.kit import make_card


def stations_in(root, files, known=(), watched=True):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    cards = CardFinder({name.lower(): name for name in known}).find(root, watched)
    found = [
        (str((card.root / path).relative_to(root)), card.station)
        for card in cards
        for path in card.take_inventory().files
    ]
    assert sorted(path for path, _ in found) == sorted(files), (
        "each file belongs to exactly one card"
    )
    return {path: station for path, station in found if path.endswith("jpg")}


@pytest.mark.parametrize(
    ("path", "station"),
    [
        ("Kivi/DCIM/100MEDIA/a.jpg", "Kivi"),
        ("CAM07@sdb1-20260520/DCIM/100RECNX/a.jpg", "CAM07"),
        ("2026/Luoto/a.jpg", "Luoto"),
        ("Luoto/2026-05-20/a.jpg", "Luoto"),
        ("2024/Saimaa/Kivi-1/20.5.2024/DCIM/100MEDIA/a.jpg", "Kivi-1"),
        ("Saimaa/Kivi-1/May 2024/card 2/a.jpg", "Kivi-1"),
        ("Saimaa/Kivi-1/2024-05-20_2024-06-01/SD_A/a.jpg", "Kivi-1"),
        ("Saimaa/12/a.jpg", "12"),
        ("Saimaa/101_Kivi/100_PANA/a.jpg", "101_Kivi"),
        ("UOVISION/DCIM/100MEDIA/a.jpg", None),
        ("NO NAME/DCIM/100MEDIA/a.jpg", None),
        ("NO NAME@sdb1-20260520/DCIM/a.jpg", None),
        ("sda1/a.jpg", None),
        ("3A4F-11C0/DCIM/a.jpg", None),
        ("DCIM/100MEDIA/a.jpg", None),
        ("a.jpg", None),
    ],
)
def test_the_station_comes_from_a_name_that_is_not_generic(tmp_path, path, station):
    assert stations_in(tmp_path / "inbox", {path: b"x"}) == {path: station}


@pytest.mark.parametrize(
    "marker",
    [
        "Sääksi\n".encode(),
        "\r\nStation: Sääksi\r\n".encode("utf-8-sig"),
        "Station:\nSääksi".encode(),
        "# note\nSääksi".encode("utf-16"),
    ],
)
def test_a_marker_file_wins_however_it_was_saved(tmp_path, marker):
    files = {"OLD/STATION.TXT": marker, "OLD/DCIM/100MEDIA/a.jpg": b"x"}
    assert stations_in(tmp_path / "inbox", files) == {"OLD/DCIM/100MEDIA/a.jpg": "Sääksi"}


def test_known_stations_are_found_at_any_depth_in_any_case(tmp_path):
    files = {"Saimaa/kivi/May/a.jpg": b"x", "Saimaa/LUOTO/card 2/DCIM/b.jpg": b"y"}
    assert list(stations_in(tmp_path / "inbox", files, ["Kivi", "Luoto"]).values()) in (
        ["Kivi", "Luoto"],
        ["Luoto", "Kivi"],
    )


@pytest.mark.parametrize(
    ("marker", "cause"),
    [
        ("Sääksi".encode("cp1252"), "is not UTF-8 text"),
        (b"{\\rtf1\\ansi Kivi}", "is not plain text"),
        (b"PK\x03\x04\x14\x00\x06\x00Kivi", "is not plain text"),
        (bytes(512), "is not plain text"),
    ],
)
def test_a_marker_that_is_not_text_names_no_station(edge, tmp_path, marker, cause):
    (make_card(tmp_path / "Kivi", 1) / "station.txt").write_bytes(marker)
    assert f"station.txt {cause}" in edge("run", tmp_path / "Kivi").stdout
    assert edge.column("SELECT station FROM photos") == [None]


@pytest.mark.parametrize("below", ["2026/20.5.2026", "card 1", "May/SD_A"])
def test_a_loaded_station_reaches_a_nameless_folder_that_is_given_alone(tmp_path, below):
    found = stations_in(tmp_path / "Kivi" / below, {"a.jpg": b"x"}, ["Kivi"], watched=False)
    assert found == {"a.jpg": "Kivi"}
