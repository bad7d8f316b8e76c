"""The rules for times, on photos that are only rows in the database."""

import random
from datetime import datetime, timedelta
from itertools import accumulate, count

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from edge.intake.clock import JUMPED_AHEAD, JUMPED_BACK, find_jumps
from edge.intake.dating import settle_times
from edge.intake.filing import load_stations
from edge.media.capture import Capture
from edge.media.listing import kind_of
from edge.parsing.stations import Deployment
from edge.review import times as deciding
from edge.review.reviewer import Reviewer
from edge.store import cameras, imports, photos, times
from edge.store.originals import Original, save_original
from tests.kit import START

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
GAPS = st.lists(st.integers(0, 1500), min_size=12, max_size=60)  # minutes
CHECKSUMS = map("{:064x}".format, count())


def time_lapse(length, start=START):
    return [start + 10 * MINUTE * place for place in range(length)]


def named(moments):
    return {f"IMG_{place + 1:04}.JPG": time for place, time in enumerate(moments)}


@pytest.fixture
def card(workspace, tmp_path):
    """Files by name, each with a time, a banner, a capture or nothing."""
    store = workspace.store

    def add(files):
        with store.writing():
            import_id = imports.add_import(store, tmp_path, False, True)
            cameras.file_import(store, import_id, "Kivi", declared=True)
            source = imports.get_import(store, import_id)
            for (name, known), sha256 in zip(files.items(), CHECKSUMS, strict=False):
                save_original(store, Original(sha256, 1, False, tmp_path / name))
                capture = known if isinstance(known, Capture) else Capture()
                if isinstance(known, datetime):
                    capture = Capture(known.isoformat(), "DateTimeOriginal")
                row = {"sha256": sha256, "kind": kind_of(name), "source_path": f"/DCIM/{name}"}
                row["banner"] = known if isinstance(known, str) else ""
                photos.add_photo(store, source, row, capture)
            settle_times(store, import_id)
        return lambda field: [
            getattr(photo, field)
            for photo in sorted(times.datings_of(store, import_id), key=lambda photo: photo.id)
        ]

    return add


@pytest.mark.parametrize("start", [0, 1, 10, 500, 994])
def test_four_photos_dated_ahead_are_the_ones_doubted(start):
    moments = time_lapse(1000)
    moments[start : start + 4] = [time + 30 * DAY for time in moments[start : start + 4]]
    assert find_jumps(moments) == dict.fromkeys(range(start, start + 4), JUMPED_AHEAD)


@given(GAPS, st.integers(1, 6), st.integers(1, 4), st.integers(70, 4000), st.booleans())
def test_a_glitch_is_doubted_and_no_sound_time_with_it(gaps, start, length, days, ahead):
    moments = [START + MINUTE * minutes for minutes in accumulate(gaps)]
    glitch = range(start, start + length)
    for place in glitch:
        moments[place] += DAY * days * (1 if ahead else -1)
    assert set(find_jumps(moments)) == set(glitch)


def test_a_clock_that_restarts_is_doubted_however_long_it_runs():
    moments = time_lapse(30) + time_lapse(700, datetime(2020, 1, 1))
    assert find_jumps(moments) == dict.fromkeys(range(30, 730), JUMPED_BACK)


def test_a_clock_that_is_set_back_casts_no_doubt_on_the_photos_before():
    moments = time_lapse(1000)
    moments[400:] = [time - 12 * HOUR for time in moments[400:]]
    assert min(find_jumps(moments)) == 400


NEW_YEAR = datetime(2026, 1, 1)
SHUFFLED = random.Random(0).sample(range(1, 61), 60)
NAMINGS = {
    "bushnell": lambda place, time: f"{100 + place // 9}EK113/{time:%m%d}{place % 9 + 1:04}.JPG",
    "bushnell restarting": lambda place, time: (
        f"{time:%m%d}{place + 1 - 7 * (place > 6 and time >= NEW_YEAR):04}.JPG"
    ),
    "counter going round": lambda place, time: f"IMG_{(place + 9993) % 9999 + 1:04}.JPG",
    "no padding": lambda place, time: f"seal {place}.jpg",
    "day first": lambda place, time: f"{time:%d.%m.%Y %H%M%S}-{place}.jpg",
    "twelve hours": lambda place, time: f"{time:%Y%m%d_%I%M%S}.jpg",
    "two makes": lambda place, time: (
        f"{'DSCF' if place < 6 else 'DSC_'}{place + 1 - 6 * (place >= 6):04}.jpg"
    ),
    "shuffled": lambda place, time: f"IMG_{SHUFFLED[place]:04}.JPG",
}


@pytest.mark.parametrize("naming", NAMINGS)
def test_a_sound_time_is_never_doubted_however_the_files_are_named(card, naming):
    @given(GAPS)
    def check(gaps):
        start = datetime(2025, 12, 28)
        moments = [start + MINUTE * minutes for minutes in accumulate(gap + 1 for gap in gaps)]
        files = {NAMINGS[naming](place, time): time for place, time in enumerate(moments)}
        assume(len(files) == len(moments))
        # A counter that restarts within one day cannot be told from a clock that was set back.
        assume(naming != "bushnell restarting" or moments[6] < NEW_YEAR)
        assert not any(card(files)("clock_flag"))

    check()


def test_bushnells_counter_gives_the_order_across_new_year(card):
    files = {"12200001.JPG": datetime(2025, 12, 20), "01050002.JPG": datetime(2026, 1, 5)}
    assert card(files)("clock_flag") == [None, None]
    files["03010003.JPG"] = datetime(2019, 3, 1)
    assert card(files)("clock_flag") == [None, None, JUMPED_BACK]


def container(time):
    return Capture(container_time=time.isoformat())


@pytest.mark.parametrize(
    ("video", "next_photo", "expected", "source"),
    [
        (None, MINUTE / 2, MINUTE / 4, "neighbours"),
        (None, DAY, None, None),
        (container(START + MINUTE), DAY, MINUTE, "video header, borne out by neighbours"),
        (
            container(START - 3 * HOUR + MINUTE),
            9 * MINUTE,
            MINUTE,
            "video header, borne out by neighbours",
        ),
        (container(START + 5 * HOUR), DAY, None, None),
        (container(START + 40 * DAY), 2 * MINUTE, MINUTE, "neighbours"),
    ],
)
def test_a_video_is_dated_only_as_far_as_its_neighbours_allow(
    card, video, next_photo, expected, source
):
    column = card(
        {"IMG_0001.JPG": START, "VID_0002.MP4": video, "IMG_0003.JPG": START + next_photo}
    )
    assert (column("time")[1], column("time_source")[1]) == (expected and START + expected, source)


def test_a_camera_that_follows_each_photo_with_a_video_dates_them_all(card):
    files = {}
    for day in range(3):
        files |= {f"IMG_{2 * day + 1:04}.JPG": START + DAY * day, f"IMG_{2 * day + 2:04}.AVI": None}
    assert card(files)("time")[1::2] == [START, START + DAY, START + 2 * DAY]


@pytest.mark.parametrize(
    ("known", "first"),
    [
        (["07/06/2023 08:00", "07/06/2023 09:00"], None),
        (["07/06/2023 08:00", "07/13/2023 09:00"], "2023-07-06T08:00:00"),
        (["07/06/2023 08:00", "08/06/2023 09:00"], "2023-06-07T08:00:00"),
        (["07/06/2023 08:00", "07/07/2023 09:00"], "2023-07-06T08:00:00"),
        (["07/06/2023 08:00", datetime(2023, 6, 8)], "2023-06-07T08:00:00"),
        (["07/06/2023 08:00", "17/06/2023 08:10", "07/06/2023 08:20"], None),
        (["07/06/23 08:00", "07/07/23 08:00", "07/08/23 08:00"], "2023-07-06T08:00:00"),
        (["07/06/2023 08:00pm (US style)"], "2023-07-06T20:00:00"),
        (["07/06/2023 08:00pm (US style)", "08/06/2023 08:00pm (US style)"], "2023-06-07T20:00:00"),
    ],
)
def test_the_sequence_settles_day_and_month_or_the_photo_stays_undated(card, known, first):
    column = card(named(known))
    assert column("taken_at")[0] == first
    assert first or "day from the month" in column("undated_reason")[0]


@pytest.mark.parametrize("style", ["", " (US style)"])
def test_one_typed_date_or_a_deployment_settles_all_banners(card, workspace, style):
    column = card(named([f"07/06/2023 0{hour}:00am{style}" for hour in (7, 8)]))
    before, june = column("taken_at"), ["2023-06-07T07:00:00", "2023-06-07T08:00:00"]
    reviewer = Reviewer(workspace.store, "Aino")
    decision = deciding.set_time(reviewer, column("id")[1], datetime(2023, 6, 7).date())
    assert (column("taken_at"), set(column("time_source"))) == (june, {"banner"})
    later = deciding.set_time(reviewer, column("id")[1], datetime(2023, 6, 9, 8))
    assert column("taken_at") == ["2023-06-09T07:00:00", "2023-06-09T08:00:00"]
    reviewer.undo(later)
    reviewer.undo(decision)
    assert column("taken_at") == before != june
    load_stations(workspace, [Deployment(station="Kivi", start="2023-05-01", end="2023-06-30")])
    assert column("taken_at") == june


@pytest.mark.parametrize(
    ("wrong", "error"),
    [
        (range(200), 12 * HOUR),
        (range(50, 200), -12 * HOUR),
        (range(50, 200), datetime(2000, 1, 1) - START),
        (range(120), datetime(2000, 1, 1) - START),
        (range(50, 54), 30 * DAY),
        (range(50, 54), -30 * DAY),
    ],
)
def test_one_true_time_corrects_just_the_photos_on_that_clock(card, workspace, wrong, error):
    true = time_lapse(200)
    column = card(named([time + error * (place in wrong) for place, time in enumerate(true)]))
    before, reviewer = (column("time"), column("clock_flag")), Reviewer(workspace.store, "Aino")
    for known in (wrong[0], wrong[-1]):
        decision = deciding.set_time(reviewer, column("id")[known], true[known])
        assert (column("time"), any(column("clock_flag"))) == (true, False)
        reviewer.undo(decision)
        assert (column("time"), column("clock_flag")) == before
