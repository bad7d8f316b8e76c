"""Date the videos of a series that carry no camera time, from the photos round them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from edge.intake.numbering import Numbered
from edge.store.times import Dating

CONTAINER = "video header, borne out by neighbours"
NEIGHBOURS = "neighbours"
_LONGEST_GAP = timedelta(minutes=65)  # spans an hourly time-lapse
_CLOSE = timedelta(minutes=2)
_ZONES = [timedelta(minutes=30 * halves) for halves in range(-24, 29)]
_FEWEST_PAIRS = 3


class _Gap(NamedTuple):
    """An undated video, and the nearest camera times on either side."""

    video: Dating
    before: datetime | None
    after: datetime | None
    share: float  # how far along from the first to the second

    def holds(self, time: datetime) -> bool:
        return (self.before or time) - _CLOSE <= time <= (self.after or time) + _CLOSE

    def touches(self, time: datetime) -> bool:
        return any(abs(time - side) <= _CLOSE for side in (self.before, self.after) if side)


def date_videos(series: Sequence[Numbered]) -> None:
    if not (gaps := _gaps(series)):
        return
    zone, paired = _container_zone(gaps), _paired_photos(series)
    for gap in gaps:
        video, before, after = gap.video, gap.before, gap.after
        if zone is not None and video.container_time:
            video.set_raw_time(datetime.fromisoformat(video.container_time) + zone, CONTAINER)
        elif time := paired.get(video.id):
            video.set_raw_time(time, NEIGHBOURS)
        elif before and after and timedelta() <= after - before <= _LONGEST_GAP:
            video.set_raw_time(before + (after - before) * gap.share, NEIGHBOURS)


def _gaps(series: Sequence[Numbered]) -> list[_Gap]:
    photos = [member.photo for member in series]
    groups = [list(group) for _, group in groupby(photos, lambda photo: not photo.raw_taken_at)]
    return [
        _Gap(
            video,
            groups[place - 1][-1].raw_time if place else None,
            groups[place + 1][0].raw_time if place + 1 < len(groups) else None,
            rank / (len(group) + 1),
        )
        for place, group in enumerate(groups)
        for rank, video in enumerate(group, 1)
        if video.kind == "video" and not video.raw_taken_at
    ]


def _container_zone(gaps: Sequence[_Gap]) -> timedelta | None:
    """An MP4's time should be UTC, but many cameras write their own clock there. The difference
    is known if only one fits every video, or if none at all is needed to meet a photo."""
    claims = [
        (gap, datetime.fromisoformat(gap.video.container_time))
        for gap in gaps
        if gap.video.container_time and (gap.before or gap.after)
    ]
    fitting = [zone for zone in _ZONES if all(gap.holds(time + zone) for gap, time in claims)]
    if timedelta() in fitting and any(gap.touches(time) for gap, time in claims):
        return timedelta()
    return (
        fitting[0]
        if len(fitting) == 1 and any(gap.before and gap.after for gap, _ in claims)
        else None
    )


def _paired_photos(series: Sequence[Numbered]) -> dict[int, datetime | None]:
    """The time of the photo that each video was triggered with: a photo of the same number or,
    where every video follows a photo, the photo before."""
    pairs = [
        (first, second)
        for first, second in pairwise(series)
        if (first.photo.kind, second.photo.kind) == ("photo", "video")
        and first.folder == second.folder
        and second.counter - first.counter <= 1
    ]
    always = len(pairs) == sum(member.photo.kind == "video" for member in series) >= _FEWEST_PAIRS
    return {
        video.photo.id: still.photo.raw_time
        for still, video in pairs
        if always or still.counter == video.counter
    }
