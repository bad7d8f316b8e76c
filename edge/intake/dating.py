"""Work out each photo's time: from its header, its banner, its neighbours and what people said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from edge.errors import EdgeError
from edge.intake.banner_dates import BANNER, GUESSED, date_from_banners
from edge.intake.cards import card_folder
from edge.intake.clock import IMPOSSIBLE, OUTSIDE, SLACK, find_jumps, flag_alone
from edge.intake.numbering import Numbered, numbered_series
from edge.intake.shelving import framing_for, plan_moves
from edge.intake.video_dates import CONTAINER, NEIGHBOURS, date_videos
from edge.store import catalogue, imports, photos, poses, sightings, times
from edge.store.database import Store
from edge.store.stations import Stations
from edge.store.times import Dating, Given

BY_A_PERSON = "a person"
_NO_HEADER = "the header has no time"
_NOT_READ = f"{_NO_HEADER}. The `ocr` extra of seal-edge reads banners"
_NO_TIME = "neither the header nor a banner gives a time"
_WORKED_OUT = (BANNER, GUESSED, CONTAINER, NEIGHBOURS, BY_A_PERSON)
_LONGEST_SKIP = 100  # numbers. Past it, the counter may have gone round


def settle_times(store: Store, import_id: int) -> list[str]:
    """Brings the import's times, and all that follows from them, up to date. It can be repeated at
    will. Returns the photos whose decisions are to be applied again. Files are only marked to be
    moved."""
    with store.writing():
        source, stations = imports.get_import(store, import_id), Stations(store)
        stored = times.datings_of(store, import_id)
        settled, given = list(map(copy, stored)), times.given_in(store, import_id)
        for card in cards_of(settled):
            _date_card(card, given, stations, source.kind == "camera")
        changes = [(old, new) for old, new in zip(stored, settled, strict=True) if old != new]
        times.save_datings(store, [new for _, new in changes])
        retimed = [(old, new) for old, new in changes if old.taken_at != new.taken_at]
        analysed = [(old, new) for old, new in retimed if old.status in ("done", "unusable")]
        photos.requeue(store, [new.id for old, new in analysed if _is_stale(stations, old, new)])
        if retimed:
            plan_moves(store, import_id)
        if analysed:
            poses.unlink_import(store, import_id)
        if changes:
            catalogue.follow_photos(store, import_id)
            sightings.sum_up(store, times.sightings_in(store, [new.id for _, new in changes]))
        return photos.with_detections(store, import_id) if analysed else []


def cards_of(datings: Sequence[Dating]) -> list[list[Dating]]:
    """An import may hold the copies of several cards, and a card the photos of several cameras."""
    folders, cards = defaultdict(list), defaultdict(list)
    for photo in datings:
        folders[photo.source_path.rpartition("/")[0]].append(photo)
    for folder, in_folder in folders.items():
        card = card_folder(Path(folder))
        for photo in in_folder:
            cards[card, photo.station, photo.scene].append(photo)
    return list(cards.values())


def _is_stale(stations: Stations, old: Dating, new: Dating) -> bool:
    """Whether it has joined or left a run of frames, or has another region to search."""
    other_run = new.kind == "photo" and old.has_time_of_day != new.has_time_of_day
    return other_run or framing_for(stations, old) != framing_for(stations, new)


def _date_card(
    card: list[Dating], given: dict[str, Given], stations: Stations, one_camera: bool
) -> None:
    for photo in card:
        _start_afresh(photo, one_camera)
    said = {photo.id: given.get(photo.sha256) or Given() for photo in card}
    known = (photo.raw_taken_at or said[photo.id].taken_at for photo in card)

    def is_deployed(photo: Dating, time: datetime) -> bool:
        known_station = photo.station in stations.deployments
        return not known_station or bool(stations.deployment_at(photo.station, time.isoformat()))

    days = {datetime.fromisoformat(time).date() for time in known if time}
    date_from_banners(card, days, is_deployed)
    all_series, now = numbered_series(card), datetime.now()
    for series in all_series:
        date_videos(series)
    for photo in card:
        _correct(photo, said[photo.id])
        if (time := photo.time) and photo.time_source != BY_A_PERSON:
            flag = flag_alone(time, now)
            photo.clock_flag = flag if flag == IMPOSSIBLE or is_deployed(photo, time) else OUTSIDE
    for series in all_series if one_camera else ():
        for stretch in _counted_on(series):
            for place, flag in find_jumps([time for time, _ in stretch]).items():
                stretch[place][1].clock_flag = flag


def _start_afresh(photo: Dating, fixed_camera: bool) -> None:
    """A hand-held camera prints no banner, and seeking one costs as much as counting seals."""
    if photo.time_source in _WORKED_OUT:
        photo.raw_taken_at = photo.time_source = None
    photo.clock_flag = None
    unread = fixed_camera and not photo.raw_taken_at and photo.banner is None
    photo.undated_reason = _NOT_READ if unread else _NO_TIME if fixed_camera else _NO_HEADER
    if photo.time_work != "header":
        photo.time_work = "banner" if unread else None


def _correct(photo: Dating, given: Given) -> None:
    raw = photo.raw_time
    photo.clock_shift = given.shift if raw else 0
    try:
        photo.taken_at = (raw + timedelta(seconds=given.shift)).isoformat() if raw else None
    except OverflowError:
        raise EdgeError(f"{photo.name} would get an impossible date") from None
    # A typed date gives way to a header, to a corrected clock, and to a banner of that very day.
    open_to_typing = photo.time_source in (None, *_WORKED_OUT) and not photo.clock_shift
    if open_to_typing and given.taken_at and not (photo.taken_at or "").startswith(given.taken_at):
        photo.taken_at, photo.time_source = given.taken_at, BY_A_PERSON
        photo.raw_taken_at = None
    if photo.taken_at:
        photo.undated_reason = None
    photo.place_name, photo.photographer = given.place_name, given.photographer
    photo.latitude, photo.longitude = given.position or (photo.raw_latitude, photo.raw_longitude)


def _counted_on(series: Sequence[Numbered]) -> Iterator[list[tuple[datetime, Dating]]]:
    """Camera times that are not yet in doubt, cut wherever the counter may have gone round."""
    timed = [
        (time, member)
        for member in series
        if (time := member.photo.time) and member.photo.raw_taken_at and not member.photo.in_doubt
    ]
    stretch = [(time, member.photo) for time, member in timed[:1]]
    for (earlier, before), (later, member) in pairwise(timed):
        skipped = member.folder == before.folder and member.counter - before.counter > _LONGEST_SKIP
        if skipped and later < earlier - SLACK:
            yield stretch
            stretch = []
        stretch.append((later, member.photo))
    yield stretch
