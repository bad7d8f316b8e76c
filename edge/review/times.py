"""Decisions on when, where and by whom photos were taken. No file is rewritten."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta

from edge.errors import EdgeError
from edge.intake.banner_dates import GUESSED
from edge.intake.clock import IMPOSSIBLE, SLACK, flag_alone
from edge.intake.dating import cards_of
from edge.intake.filing import span_of
from edge.intake.numbering import numbered_series
from edge.media.banner import readings_in
from edge.parsing.typed import parse_date_or_moment, parse_position, spell_shift
from edge.review.reviewer import Reviewer, found
from edge.store import imports, times
from edge.store.database import Store
from edge.store.decisions import Statement
from edge.store.times import CLOCK, DETAILS, Dating
from edge.text import counted, printable, tidy_name


@dataclass(frozen=True)
class Details:
    """What is None stays as it is."""

    taken_at: date | None = None  # with or without a time of day
    place_name: str | None = None
    position: tuple[float, float] | None = None
    photographer: str | None = None


def read_time(text: str) -> date:
    try:
        return parse_date_or_moment(text)
    except ValueError as error:
        raise EdgeError(str(error)) from None


def read_details(taken_at: str, place: str, position: str, photographer: str) -> Details:
    """From what a person has typed, in which any field may be blank."""
    try:
        degrees = parse_position(position) if position.strip() else None
    except ValueError as error:
        raise EdgeError(str(error)) from None
    when = read_time(taken_at) if taken_at.strip() else None
    return Details(when, printable(tidy_name(place)), degrees, printable(tidy_name(photographer)))


def photo_named(store: Store, import_id: int, name: str) -> int:
    (photo,) = _span(store, import_id, name, name)
    return photo.id


def shift_clock(
    reviewer: Reviewer,
    import_id: int,
    shift: timedelta,
    first: str | None = None,
    last: str | None = None,
) -> int:
    """The shift replaces any earlier one. `first` and `last` are names of photos."""
    with reviewer.store.writing():
        photos = _span(reviewer.store, import_id, first, last)
        return _shift(reviewer, photos, shift, f"Import {import_id} is corrected")


def set_time(
    reviewer: Reviewer, photo_id: int, when: date, first: str | None = None, last: str | None = None
) -> int:
    """This photo was taken then, so all that share its wrong clock move with it, or else those from
    `first` to `last`. A date alone keeps the camera's time of day."""
    store = reviewer.store
    with store.writing():
        photo = found(times.get_dating(store, photo_id), "photo")
        raw = photo.raw_time
        if not raw or (photo.time_source == GUESSED and _is_printed(photo, when)):
            return _give(reviewer, [photo], Details(when))
        time = (
            when
            if isinstance(when, datetime)
            else datetime.combine(when, (photo.time or raw).time())
        )
        if flag_alone(time, datetime.now()) == IMPOSSIBLE:
            raise EdgeError(f"{_spelt(time)} is too far from today for a camera. Check the year")
        if first or last:
            photos = _span(store, photo.import_id, first, last)
        else:
            photos = _on_same_clock(store, photo, abs(time - (photo.time or raw)))
        if photo not in photos:
            raise EdgeError(f"{photo.name} is not among the photos to be corrected")
        return _shift(reviewer, photos, time - raw, f"{photo.name} was taken at {_spelt(time)}")


def give_details(reviewer: Reviewer, photo_ids: Sequence[int], details: Details) -> int:
    with reviewer.store.writing():
        photos = [found(times.get_dating(reviewer.store, key), "photo") for key in photo_ids]
        dated = next((photo for photo in photos if photo.raw_taken_at), None)
        if dated and details.taken_at:
            raise EdgeError(
                f"{dated.name} has a time from its camera. Correct its clock instead, as"
                " `edge set-time` does"
            )
        return _give(reviewer, photos, details)


def named_or_undated(store: Store, import_id: int, names: Sequence[str]) -> list[int]:
    """Photos that only a person has dated count as undated, so that a slip can be typed over."""
    if names:
        return [photo_named(store, import_id, name) for name in names]
    photos = [photo.id for photo in _span(store, import_id, None, None) if not photo.raw_taken_at]
    if not photos:
        raise EdgeError(f"import {import_id} has no undated photo. Name the photos")
    return photos


def _give(reviewer: Reviewer, photos: Sequence[Dating], details: Details) -> int:
    when, position = details.taken_at, details.position
    if when and when.year > (date.today() + timedelta(days=366)).year:
        raise EdgeError(f"{_spelt(when)} is in the future. Check the year")
    words = (
        _spelt(when) if when else None,
        details.place_name,
        position and f"{position[0]}, {position[1]}",
        details.photographer and f"by {details.photographer}",
    )
    if not any(words):
        raise EdgeError("give a date, a place or a photographer")
    values = asdict(details) | {"taken_at": when and when.isoformat()}
    given = {field: value for field, value in values.items() if value}
    summary = f"{_named(photos)}: {', '.join(filter(None, words))}"
    return _decide(reviewer, Statement(DETAILS, summary, value=json.dumps(given)), photos)


def _shift(reviewer: Reviewer, photos: Sequence[Dating], shift: timedelta, reason: str) -> int:
    if not (dated := [photo for photo in photos if photo.raw_taken_at]):
        raise EdgeError("none of these photos has a time to correct. See `edge set-details`")
    summary = f"{reason}. Set to the camera's time{f' {spell_shift(shift)}' if shift else ''}"
    value = json.dumps({"shift": round(shift.total_seconds())})
    return _decide(reviewer, Statement(CLOCK, f"{summary}: {_named(dated)}", value=value), dated)


def _decide(reviewer: Reviewer, statement: Statement, photos: Sequence[Dating]) -> int:
    decision_id = reviewer.decide(statement)
    times.add_corrected(reviewer.store, decision_id, (photo.sha256 for photo in photos))
    reviewer.redate(decision_id)
    return decision_id


def _span(store: Store, import_id: int, first: str | None, last: str | None) -> list[Dating]:
    """In the order of taking."""
    imports.get_import(store, import_id)
    all_series = numbered_series(times.datings_of(store, import_id))
    photos = [member.photo for series in all_series for member in series]
    return photos[span_of([photo.source_path for photo in photos], first, last)]


def _on_same_clock(store: Store, photo: Dating, error: timedelta) -> list[Dating]:
    """The photos of its card from the last jump of the clock before it to the first after it."""
    card = next(
        card for card in cards_of(times.datings_of(store, photo.import_id)) if photo in card
    )
    all_series = [
        [member.photo for member in series if member.photo.raw_taken_at]
        for series in numbered_series(card)
    ]
    series = next(series for series in all_series if photo in series)
    start = end = series.index(photo)
    while start and not _jumps(series[start - 1], series[start], error):
        start -= 1
    while end + 1 < len(series) and not _jumps(series[end], series[end + 1], error):
        end += 1
    stretch = series[start : end + 1]
    first, last = stretch[0].raw_taken_at or "", stretch[-1].raw_taken_at or ""
    # Photos that are named otherwise, such as videos, have no place in the numbering.
    return stretch + [
        other
        for others in all_series
        if others is not series
        for other in others
        if (other.in_doubt, other.clock_shift) == (photo.in_doubt, photo.clock_shift)
        and (stretch == series or first <= (other.raw_taken_at or "") <= last)
    ]


def _jumps(earlier: Dating, later: Dating, error: timedelta) -> bool:
    """A clock that was set back stays wrong after it has caught up with the photos before."""
    step = (later.raw_time or datetime.min) - (earlier.raw_time or datetime.min)
    leaps = earlier.in_doubt != later.in_doubt and step > error / 2
    return leaps or step < -SLACK or earlier.clock_shift != later.clock_shift


def _is_printed(photo: Dating, when: date) -> bool:
    """Whether the banner says so, in one order of day and month or the other."""
    readings = readings_in(photo.banner or "").values()
    if isinstance(when, datetime):
        return any(abs(reading - when) <= SLACK for reading in readings)
    return any(reading.date() == when for reading in readings)


def _named(photos: Sequence[Dating]) -> str:
    if len(photos) == 1:
        return photos[0].name
    return f"{counted(len(photos), 'photo')}, {photos[0].name} to {photos[-1].name}"


def _spelt(when: date) -> str:
    return when.isoformat().replace("T", " ")
