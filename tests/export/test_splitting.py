from datetime import datetime

import numpy as np
import pytest
from edge_export.segmenter.recipe import Recipe, Source, collect
from edge_export.splitting import checksum_of, hold_out, score_on

from edge.parsing.labels.photo import LabelledPhoto
from edge.render.card import save_photo
from edge.reports.coco_file import OutlinedPhoto, write_coco


@pytest.fixture
def photo(tmp_path):
    def make(station=None, taken_at=None, *sightings):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.jpg"
        path.write_text(path.name)
        return LabelledPhoto(path, [], station, taken_at, sightings)

    return make


def season(photo, stations, days):
    return [
        photo(station, f"2026-05-{day:02}T{hour}:00:00")
        for station in stations
        for day in range(1, days + 1)
        for hour in (10, 12, 14)
    ]


def days_of(photos):
    return {(photo.station, photo.taken_at[:10]) for photo in photos}


def test_whole_stations_are_held_out_and_each_of_their_days_counts_once(photo):
    split = hold_out(season(photo, "ABCDE", 4), [True] * 60, 0.2)
    (station,) = {photo.station for photo in split.held_out}
    assert station not in {photo.station for photo in split.training}
    assert (len(split.held_out), len(set(split.blocks.values()))) == (12, 4)
    assert split.summary == f"Held out 12 of 60 photos, in 4 blocks (whole stations: {station})"


def test_with_few_stations_whole_days_are_held_out_with_seals_and_without(photo):
    photos = season(photo, "AB", 10)
    split = hold_out(photos, [photo.taken_at < "2026-05-06" for photo in photos], 0.2)
    assert not days_of(split.training) & days_of(split.held_out)
    assert sorted(day < "2026-05-06" for _, day in days_of(split.held_out)) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "frames",
    [
        [("A", "2026-05-01T23:55:00"), ("A", "2026-05-02T00:05:00")],
        [("A", "2026-05-01T12:00:00", "long stay"), ("A", "2026-05-03T12:00:00", "long stay")],
        [(None, None, "undated"), (None, None, "undated")],
        [("A", None), ("A", None)],
    ],
)
def test_one_block_is_never_divided(photo, frames):
    first, second = (photo(*frame) for frame in frames)
    split = hold_out([first, second], [True, True], 0.5)
    assert (len(split.training), split.held_out) == (2, [])
    other = photo("A", "2026-06-01T12:00:00")
    assert score_on([first], [first, second, other]).held_out == [other]


def test_labels_without_dates_go_by_the_photos_own_or_else_say_so(photo, tmp_path):
    paths = [tmp_path / f"card/{place}.jpg" for place in range(8)]
    for place, path in enumerate(paths):
        save_photo(path, np.zeros((8, 8, 3), np.uint8), datetime(2026, 5, 1 + place // 4, 9, place))
    split = hold_out(list(map(LabelledPhoto, paths)), [True] * 8, 0.2)
    assert [photo.path for photo in split.held_out] in (paths[:4], paths[4:])
    assert "flatter" not in split.summary
    assert "flatter" in hold_out([photo() for _ in range(8)], [True] * 8, 0.2).summary


@pytest.mark.parametrize("stations", [False, True])
def test_a_recipe_goes_by_checksum_unless_its_labels_name_stations(photo, tmp_path, stations):
    photos = season(photo, "AB", 10)
    entries = (
        OutlinedPhoto(
            photo.path.name,
            8,
            8,
            [],
            {"date_captured": photo.taken_at} | ({"location": photo.station} if stations else {}),
        )
        for photo in photos
    )
    write_coco(tmp_path / "labels.json", entries)
    collection = collect(Recipe(sources=[Source(path="labels.json")], held_out=0.25), tmp_path)
    if stations:
        assert len(collection.held_out) == 3 * len(days_of(collection.held_out)) > 0
    else:
        lowest = [photo.path for photo in photos if checksum_of(photo.path) < "4"]
        assert [photo.path for photo in collection.held_out] == lowest
