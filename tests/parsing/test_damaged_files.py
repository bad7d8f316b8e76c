"""Whatever is done to a file, its reader gives a result or a message that names it."""

import copy
import csv
import io
import json
import math
import struct
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from edge.catalogue.sources import read_entries
from edge.config import settings_in
from edge.errors import EdgeError
from edge.inference.manifest import KINDS
from edge.intake.cards import CardFinder
from edge.media.capture import Capture, read_capture
from edge.parsing.documents import read_json
from edge.parsing.labels.formats import read_labels
from edge.parsing.labels.sealid import read_full_images
from edge.parsing.station_tables import read_deployments
from edge.parsing.typed import parse_moment, parse_shift, parse_utc_offset
from edge.render.card import save_photo
from edge.text import printable, tidy_name
from tests.kit import ROOT, ground

PIECES = [
    *"\n\r,;\t\"'{}[]:-./\\#~ 09ä\0\ud800",
    *["", "..", "~x", "nan", "1e999", "9" * 30, "x" * 300, "[" * 2000, "&a ", "*a", "\n- ", "? "],
]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join)
NUMBERS = st.sampled_from([0, -1, 3, 0.5, -99_999, 2**31, 10**30, 1e300, math.nan, math.inf])
VALUES = NUMBERS | WORDS | st.sampled_from([None, True, [], {}, [[]], [1], {"a": {}}, "rect"])

POLYGON = {"name": "polygon", "all_points_x": [2, 30, 30], "all_points_y": [1, 1, 15]}
ELLIPSE = {"name": "ellipse", "cx": 9, "cy": 9, "rx": 5, "ry": 3, "theta": 1}
REGIONS = [
    {"shape_attributes": shape, "region_attributes": {"class": "seal"}}
    for shape in (POLYGON, ELLIPSE)
]
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 40, "height": 20}],
    "categories": [{"id": 1, "name": "seal"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "individual": "Aino", "segmentation": shape}
        for shape in (
            [[2, 1, 30, 1, 30, 15]],
            {"size": [20, 40], "counts": [100, 200, 500]},
            {"size": [20, 40], "counts": "T3X6d?"},
        )
    ],
}
STATION = {
    "station": "Kivi",
    "start": "1.5.2026 klo 8.30",
    "end": "2026-06-30",
    "latitude": 61.5,
    "longitude": 28.2,
    "utc_offset": "+03:00",
    "trigger": "motion",
    "region": "0 0.4 1 1",
    "tiles": 2,
}
SEAL = {
    "individual": "Aino",
    "file": "a.jpg",
    "view": "left",
    "date": "2026-05-01",
    "aliases": "A;B",
    "birth_year": 2009,
    "outline": [[2, 1], [30, 1], [30, 15]],
}


def masks_in(path):
    return [one.mask for photo in read_labels(path) for one in photo.instances]


def manifest(kind):
    content = json.loads((ROOT / "models" / kind / "manifest.json").read_text())
    return "manifest.json", content, lambda path: read_json(path, KINDS[kind])


def table(row):
    return [list(row), list(row.values())]


SAMPLES = {
    "coco": ("a.json", COCO, masks_in),
    "via 1": ("a.json", {"a": {"filename": "a.jpg", "regions": {"0": REGIONS[0]}}}, masks_in),
    "via 2": (
        "a.json",
        {"_via_img_metadata": {"a": {"filename": "a.jpg", "regions": REGIONS}}},
        masks_in,
    ),
    "via csv": (
        "a.csv",
        table({"filename": "a.jpg", "region_shape_attributes": POLYGON}),
        masks_in,
    ),
    "yolo": ("a.txt", [[0, 0.1, 0.1, 0.9, 0.1, 0.9, 0.8]], lambda path: masks_in(path.parent)),
    "yolo names": ("data.yaml", {"names": ["seal", "boat"]}, lambda path: masks_in(path.parent)),
    "sealid": (
        "annotation.csv",
        table({"class_id": 1, "file": "a.jpg", "reid_split": "query", "segmentation_split": "a"}),
        lambda path: read_full_images(path.parent),
    ),
    "catalogue": ("a.csv", table(SEAL), read_entries),
    "catalogue coco": ("a.json", COCO, read_entries),
    "stations": ("a.csv", table(STATION), read_deployments),
    "stations yaml": ("a.yaml", {"stations": [STATION]}, read_deployments),
    "config": (
        "a.yaml",
        {"data": "~/a", "watch": ["b"], "threshold": 0.5, "method": "default", "port": 1},
        settings_in,
    ),
    "segmenter": manifest("segmenter"),
    "hardnet": manifest("hardnet"),
}


def as_bytes(name, content):
    if not name.endswith((".csv", ".txt")):
        return json.dumps(content).encode()  # which is YAML too
    text = io.StringIO()
    csv.writer(text, delimiter="," if name.endswith(".csv") else " ").writerows(
        [one if isinstance(one, str) else json.dumps(one) for one in row]
        for row in content
        if isinstance(row, list)
    )
    return text.getvalue().replace("\0", "").encode(errors="replace")


def slots(content):
    if isinstance(content, dict | list):
        for key in list(content) if isinstance(content, dict) else range(len(content)):
            yield content, key
            yield from slots(content[key])


def spliced(data, content, pieces):
    for _ in range(data.draw(st.integers(1, 3))):
        start, length = data.draw(st.tuples(st.integers(0, len(content)), st.integers(0, 4)))
        content = content[:start] + data.draw(pieces) + content[start + length :]
    return content


BYTES = WORDS.map(lambda word: word.encode(errors="surrogatepass"))


@pytest.fixture(scope="module", params=SAMPLES)
def sample(request, tmp_path_factory):
    name, content, read = SAMPLES[request.param]
    folder = tmp_path_factory.mktemp("sample") / "set/photos"
    save_photo(folder / "a.jpg", ground(0, (20, 40)), None)
    (folder / "a.txt").write_text("0 0.1 0.1 0.9 0.1 0.9 0.8")
    (folder / name).write_bytes(as_bytes(name, content))
    assert read(folder / name)
    return folder / name, content, read


@given(st.data())
def test_a_damaged_file_gives_a_result_or_a_message(sample, data):
    path, content, read = sample
    if data.draw(st.integers(0, 2)):
        holder, key = data.draw(st.sampled_from(list(slots(content := copy.deepcopy(content)))))
        if data.draw(st.integers(0, 5)):
            holder[key] = data.draw(VALUES)
        else:
            del holder[key]
        path.write_bytes(as_bytes(path.name, content))
    else:
        path.write_bytes(spliced(data, as_bytes(path.name, content), BYTES))
    try:
        read(path)
    except EdgeError as error:
        message = printable(str(error))
    else:
        return
    assert str(path.parent) in message


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_moment, "2026-05-01T08:30:00+03:00"),
        (parse_moment, "1.5.2026 klo 8.30"),
        (parse_moment, "1 May 2026 8h 30m"),
        (parse_utc_offset, "UTC+5,5"),
        (parse_shift, "-1d2h30m"),
    ],
)
@given(data=st.data())
def test_a_mistyped_value_gives_a_result_or_is_quoted(parse, text, data):
    text = spliced(data, text, WORDS | st.text(max_size=2))
    try:
        parse(text)
    except ValueError as error:
        message = str(error)
    else:
        return
    assert message.startswith(f"'{text}' ")


@given(st.data(), st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]))
def test_a_damaged_marker_gives_a_tidy_name_or_names_the_cause(tmp_path_factory, data, encoding):
    (card := tmp_path_factory.getbasetemp() / "Kivi").mkdir(exist_ok=True)
    content = spliced(data, "Station: Ä\r\nsurvey".encode(encoding), BYTES | st.binary(max_size=3))
    (card / "station.txt").write_bytes(content)
    (found,) = CardFinder({}).find(card)
    if found.question:
        assert (found.station, "station.txt is not" in found.question) == (None, True)
    else:
        assert found.station == tidy_name(found.station) != ""
        assert found.station.isprintable()


def jpeg_with(tag, value):
    exif, content = Image.Exif(), io.BytesIO()
    exif[IFD.Exif] = {tag: value}
    exif[IFD.GPSInfo] = {GPS.GPSLatitude: (61.0, 30.0, 0.0), GPS.GPSLongitude: (28.0, 15.0, 0.0)}
    Image.new("L", (8, 8)).save(content, "JPEG", exif=exif)
    return content.getvalue()


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, about the damage
@pytest.mark.parametrize(
    ("tag", "value"),
    [
        (Base.DateTimeOriginal, "2026:05:20 08:30:15"),
        (Base.MakerNote, b"\x01\xf1".ljust(22) + struct.pack("<6H", 15, 30, 8, 5, 20, 2026)),
        (Base.MakerNote, b"RECONYXUF".ljust(59) + struct.pack("<5BH", 15, 30, 8, 20, 5, 2026)),
        (Base.MakerNote, b"RECONYXH2".ljust(62) + struct.pack("<6H", 15, 30, 8, 20, 5, 2026)),
    ],
    ids=["exif", "hyperfire", "ultrafire", "hyperfire 2"],
)
@given(damage=st.dictionaries(st.integers(30, 260), st.integers(0, 255), max_size=4))
def test_damaged_metadata_gives_a_possible_capture(tmp_path_factory, tag, value, damage):
    content, path = bytearray(jpeg_with(tag, value)), tmp_path_factory.getbasetemp() / "exif.jpg"
    for place, byte in damage.items():
        content[place] = byte
    path.write_bytes(content)
    found = read_capture(path)
    assert damage or found == Capture("2026-05-20T08:30:15", found.time_source, 61.5, 28.25)
    assert not found.taken_at or 1900 <= datetime.fromisoformat(found.taken_at).year <= 2200
    assert abs(found.latitude or 0) <= 90
    assert abs(found.longitude or 0) <= 180
