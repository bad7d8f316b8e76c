import pytest

from edge.intake.cards import CardFinder


def stations_in(root, files, known=(), watched=True):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    cards = CardFinder({name.lower(): name for name in known}).find(root, watched)
    found = [
        (entry.path.removeprefix(f"{root}/"), card.station)
        for card in cards
        for entry in card.list().entries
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
