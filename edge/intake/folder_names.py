"""Folder and volume names that cannot be a station's."""

import re
from pathlib import Path

from edge.text import name_key

_INSERTION_MARK = "@"  # deploy/ mounts a card as LABEL@insertion
_GENERIC = re.compile(
    r"""
    (no.?name | untitled | unnamed | new.?(volume|folder) | volume | disk | drive
     | usb.?(disk|drive)? | media | mnt | data | home | tmp | temp
     | copy | misc | private | photos? | pictures? | images? | videos? | files | raw | originals?
     | inbox | incoming | in | watch(ed)? | drop | uploads? | downloads | desktop | unassigned
     | archive | backup | seasons? | visit | check | service | deployment | seals? | empty | blanks?
     | reconyx | bushnell | browning | cuddeback | moultrie | scoutguard | spypoint | uovision
     | boly | ltl.?acorn | burrel | stealth.?cam | wildgame | spartan | seissiger
     | canon.?dc | eos.?digital | nikon.* | lumix | sandisk | kingston | lexar | transcend
     | kuvat | kortti | uusi.kansio | nimetön | фото | новая.папка
    )[\s_()-]*\d*\)?
    | ((micro.?)?sd(hc|xc)?.?(card)? | (memory.?)?cards?) ([\s_-]+[a-z] | [\s_()-]*\d*\)?)
    | (trail.?)?cam(era)?s?                           # with a number, it does name one
    | sd[a-z]\d* | mmcblk\d+(p\d+)? | loop\d+(p\d+)?  # a device
    | [0-9a-f]{4}-[0-9a-f]{4} | [0-9a-f-]{16,}        # a volume's serial number
    | \W*
    """,
    re.VERBOSE,
)
_MONTH = r"""(jan(uary)? | feb(ruary)? | mar(ch)? | apr(il)? | may | june? | july? | aug(ust)?
    | sep(t|tember)? | oct(ober)? | nov(ember)? | dec(ember)?
    | (tammi|helmi|maalis|huhti|touko|kesä|heinä|elo|syys|loka|marras|joulu)kuu)"""
_DATE = rf"""( (19|20)\d\d ([-_.\ t]?\d\d){{0,5}} | (19|20)\d\d ([-_.]\d\d?){{2}}
    | \d\d?[-_.]\d\d?[-_.](\d\d){{1,2}} | \d{{4}}(19|20)\d\d | \d\d?\.\d\d?\.?
    | (\d{{1,4}}[-_.\ ]*)? {_MONTH} ([-_.,\ ]*\d{{1,4}}){{0,2}} )"""
_DATED = re.compile(rf"{_DATE} ([-_\ ]+(to\ )?{_DATE})?", re.VERBOSE)
_CAMERA_FOLDER = re.compile(r"dcim|[1-9]\d\d(?=.*[a-z_])[a-z0-9_]{5}")  # such as 100MEDIA


def label_of(folder: Path) -> str:
    return folder.name.rpartition(_INSERTION_MARK)[0] or folder.name


def is_dated(name: str) -> bool:
    """A year, month, day, or span of days."""
    return bool(_DATED.fullmatch(name_key(name)))


def is_camera_folder(name: str) -> bool:
    """No camera mixes letter cases, so 101_Kivi is a person's name for a place."""
    numbered_by_a_person = name[:1].isdigit() and name not in (name.upper(), name.lower())
    return bool(_CAMERA_FOLDER.fullmatch(name_key(name))) and not numbered_by_a_person


def is_generic(name: str) -> bool:
    return bool(_GENERIC.fullmatch(name_key(name))) or is_dated(name) or is_camera_folder(name)
