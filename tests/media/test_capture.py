import struct
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base

from edge.media.banner import stamp_in
from edge.media.capture import Capture, read_capture
from edge.media.stamps import only_reading
from tests.kit import real
from tests.media.files import avi_header, box, mp4_header

TIMES = st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)).map(
    lambda time: time.replace(microsecond=0)
)


def capture_of(folder, tags, **options):
    exif = Image.Exif()
    exif[IFD.Exif], exif[Base.DateTime] = tags, "2031:01:01 00:00:00"
    Image.new("L", (8, 8)).save(folder / "a.jpg", exif=exif, **options)
    return read_capture(folder / "a.jpg")


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y:%m:%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.250+03:00", "%Y/%m/%d %I:%M:%S %p"),
        *("%Y:%m:%d:%H:%M:%S\0\0junk", "%Y%m%d %H%M%S", "%Y%m%dT%H%M%S", "%Y.%m.%d %H.%M.%S"),
        *("%Y:%-m:%e %k:%M:%S", "%a %b %e %H:%M:%S %Y\n", "%d %b %Y %H:%M:%S"),
    ],
)
@given(time=TIMES)
def test_a_time_is_read_as_cameras_and_editors_spell_it(spelling, time):
    text = "\0".join(time.strftime(part) for part in spelling.split("\0"))
    assert only_reading(text) == only_reading(text.encode()) == time


@pytest.mark.parametrize(
    "spelling", ["%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S%p", "%y:%m:%d %H:%M:%S"]
)
@given(time=TIMES.filter(lambda time: time.year >= 2000))
def test_a_date_in_an_unknown_order_is_read_right_or_refused(spelling, time):
    assert only_reading(time.strftime(spelling)) in (time, None)


@pytest.mark.parametrize(
    "text",
    [
        *("0000:00:00 00:00:00", "    :  :     :  :  ", "2026:05:20", "2026:02:30 08:00:00"),
        *("2026-05-20T08:30:15Z", "2026:05:20 13:00:00 AM", "2026:05:20 08:30:155", None),
    ],
)
def test_what_is_no_local_time_is_refused(text):
    assert only_reading(text) is None


def hyperfire_2(first, second, weekday):
    return b"RECONYXH2".ljust(62, b"\0") + struct.pack(
        "<7H", 15, 30, 8, first, second, 2026, weekday
    )


@pytest.mark.parametrize(
    "note",
    [
        b"RECONYXMF".ljust(78, b"\0") + struct.pack("<6H", 15, 30, 8, 5, 4, 2026),
        b"RECONYXHF4K".ljust(47, b"\0") + struct.pack("<5BH", 15, 30, 8, 4, 5, 2026),
        b"RECONYXUF".ljust(59, b"\0") + struct.pack("<5BH", 15, 30, 8, 4, 5, 2026),
        b"\x01\xf1".ljust(22, b"\0") + struct.pack(">6H", 15, 30, 8, 5, 4, 2026),
        hyperfire_2(5, 4, weekday=2),
        hyperfire_2(4, 5, weekday=2),
    ],
)
def test_each_reconyx_tells_4_may_from_5_april(tmp_path, note):
    assert capture_of(tmp_path, {Base.MakerNote: note}) == Capture(
        "2026-05-04T08:30:15", "MakerNote"
    )


def test_a_hyperfire_2_whose_weekday_fits_neither_order_is_refused(tmp_path):
    assert capture_of(tmp_path, {Base.MakerNote: hyperfire_2(5, 4, weekday=5)}) == Capture()


def test_a_real_hyperfire_2_puts_the_month_first(tmp_path):
    with Image.open(real("cards/mixed/DCIM/102RECNX/RCNX0031.JPG")) as photo:
        note = photo.getexif().get_ifd(IFD.Exif)[Base.MakerNote]
    assert capture_of(tmp_path, {Base.MakerNote: note}).taken_at == "2021-04-11T20:43:09"


@pytest.mark.parametrize(
    ("xmp", "taken_at"),
    [
        (b'<a exif:DateTimeOriginal="2026-05-20T08:30:15.00"/>', "2026-05-20T08:30:15"),
        (b"<photoshop:DateCreated>2026-05-20T08:30+03:00</", "2026-05-20T08:30:00"),
        (b"<a xmp:ModifyDate='2026-05-20T08:30:15' photoshop:DateCreated='2026-05-20'/>", None),
    ],
)
def test_an_editors_time_of_taking_counts_and_its_time_of_editing_does_not(tmp_path, xmp, taken_at):
    assert capture_of(tmp_path, {}, xmp=xmp).taken_at == taken_at


def test_a_videos_header_is_the_cameras_clock_only_where_the_format_says_so(tmp_path):
    time = datetime(2026, 5, 20, 8, 30, 15)
    phone = box(b"meta", b"com.apple.quicktime.creationdate 2026-05-20T11:30:15+0300")
    for name, content, expected in (
        ("a.avi", avi_header(time), Capture(time.isoformat(), "video header")),
        ("a.mp4", mp4_header(time), Capture(container_time=time.isoformat())),
        ("a.mov", mp4_header(time, phone), Capture("2026-05-20T11:30:15", "video header")),
        ("b.mp4", mp4_header(datetime(1904, 1, 1)), Capture()),
        ("c.mp4", mp4_header(time)[:-3], Capture()),
    ):
        (tmp_path / name).write_bytes(content)
        assert read_capture(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("texts", "stamp"),
    [
        (["2010-11-064:04:00AM", "M 1/3", "34°F"], "2010/11/06 4:04:00am"),
        (["1℃ 33℉ 2020/01/01 18:01:24 0205"], "2020/01/01 18:01:24"),
        (["12:04 PM", "06/26/16", "CAM2"], "06/26/16 12:04pm"),
        (["12 MAY 2019 08: 05 am"], "12/may/2019 08:05am"),
        (["07/06/2023 01:35:06P"], ""),
        (["07/06/2023 01:35:0"], ""),
        (["07/06/2023", "08:05", "09:15"], ""),
        (["05/06/2010:00:00"], ""),
    ],
)
def test_a_banner_gives_one_whole_date_and_time_or_nothing(texts, stamp):
    assert stamp_in(texts) == stamp
