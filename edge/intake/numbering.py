"""The order in which a camera took its photos, as far as their names tell it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from edge.store.times import Dating

_CAMERA_FOLDER = re.compile(r"(.*/)(\d{3})(\w{5})")  # such as 100MEDIA, with a number that counts
# Bushnell puts the month and day before the four digits that count. Six digits may be a time.
_NUMBERED = re.compile(r"\d{4}(?P<after_date>\d{4})|(?P<prefix>.*\D)?(?P<number>\d{4,5})")


class Numbered(NamedTuple):
    folder: int
    counter: int
    photo: Dating


def numbered_series(photos: Iterable[Dating]) -> list[list[Numbered]]:
    """The photos that share one counter, each series in order. A name without a counter gives no
    order, and so is a series of its own."""
    folders = defaultdict(list)
    for photo in photos:
        folders[photo.source_path.rpartition("/")[0]].append(photo)
    series = defaultdict(list)
    for folder, in_folder in folders.items():
        made = _CAMERA_FOLDER.fullmatch(folder)
        family, folder_number = (made[1] + made[3], int(made[2])) if made else (folder, 0)
        for photo, (prefix, counter) in zip(in_folder, _counters(in_folder), strict=True):
            series[family, prefix].append(Numbered(folder_number, counter, photo))
    return [sorted(members, key=_order) for members in series.values()]


def _counters(in_folder: list[Dating]) -> list[tuple[str, int]]:
    stems = [photo.name.rpartition(".")[0].casefold() for photo in in_folder]
    counters = {stem: _counter(stem) for stem in stems}
    stills = {stem for stem, photo in zip(stems, in_folder, strict=True) if photo.kind == "photo"}
    prefixes = {counters[stem][0] for stem in stills}
    if len(prefixes) == 1:  # VID_0002 may come between IMG_0001 and IMG_0003
        (prefix,) = prefixes
        shared = {
            stem: (prefix if counter else stem, counter) for stem, (_, counter) in counters.items()
        }
        counters = shared if len(set(shared.values())) == len(shared) else counters
    # Where a number is used twice, the counter started again, or there were two cameras.
    restarted = {prefix for (prefix, _), uses in Counter(counters.values()).items() if uses > 1}
    return [
        (stem[:-4], counters[stem][1]) if counters[stem][0] in restarted else counters[stem]
        for stem in stems
    ]


def _counter(stem: str) -> tuple[str, int]:
    if name := _NUMBERED.fullmatch(stem):
        return name["prefix"] or "", int(name["after_date"] or name["number"])
    return stem, 0


def _order(member: Numbered) -> tuple[int, int, str, str]:
    return member.folder, member.counter, member.photo.kind, member.photo.source_path
