"""What the words in a lab's folder names, file names and keywords mean."""

import re
from contextlib import suppress
from datetime import datetime

from edge.catalogue.details import spelt
from edge.parsing.typed import parse_moment
from edge.text import name_key

_VIEWS = {
    "left": ("l", "left side", "left flank", "vasen", "левый"),
    "right": ("r", "right side", "right flank", "oikea", "правый"),
    "belly": ("ventral", "vatsa", "живот"),
    "back": ("dorsal", "selkä", "спина"),
}
_NO_NAME = re.compile(
    r"""(?x) .*\? | un-?(known|identified|named|sorted|matched|marked|id)s?
    ([ _-](seals?|individuals?))? | no[ _-]?(id|name|match) | not[ _-]identified | none | null
    | new | misc | others? | tuntemat(on|tomat) | tunnistamat(on|tomat) | uusi | uudet
    | (grand[ ])?totals?:? | sum | yhteensä | \#[\w/]+! | неизвест\w* | неопознан\w*"""
)
_GENERIC = re.compile(
    r"""(?x) \d{3}(media|canon|nikon|recnx|ek113) | dcim | ((ringed|harbou?r|known|saimaa)[ _-])*
    ( photos? | pictures? | pics? | images? | originals? | crop(s|ped)? | best | raw | jpe?gs?
    | seals? | individuals? | catalog(ue)? | kuvat | norp(pa|at) | фото | pusa[ _]hispida.* )"""
)
_OF_A_CAMERA = (
    r"img|im[agp]{2}|dsc\w?|pict?|p|dji|gopr|mfdc|rcnx|cam|site|st|kuva|photo|image|frame"
)
_NUMBERED = re.compile(
    rf"(?!({_OF_A_CAMERA})[ _-]?\d)[^\W\d_]{{1,5}}[ _-]?(?!(19|20)\d\d$)\d{{3,5}}"
)
_CAMERA_FILE = re.compile(rf"({_OF_A_CAMERA}|pxl|vid|whatsapp image)?[\W\d_]*|.*\d{{6}}.*")
DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)(?!\d)|\d\d?\.\d\d?\.\d{4}")
_TIME_OF_YEAR = re.compile(
    r"""(?x) ((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)
    (uary|ruary|ch|il|e|y|ust|t?ember|ober)? | spring | summer | autumn | winter | kevät | kesä)?
    [ _-]? (19|20)\d\d ([ _-]\d\d(\d\d)?)?"""
)


def view_named(text: str) -> str | None:
    return spelt(_VIEWS, re.sub("[_-]", " ", text))


def is_no_name(text: str) -> bool:
    """A word for an animal that is not identified, or a name with a question mark."""
    return bool(_NO_NAME.fullmatch(name_key(text)))


def is_numbered(text: str) -> bool:
    """Such as Phs001 or PH-014, but not a camera's IMG_0412."""
    return bool(_NUMBERED.fullmatch(name_key(text)))


def is_from_a_camera(stem: str) -> bool:
    return bool(_CAMERA_FILE.fullmatch(name_key(stem)))


def could_be_a_name(text: str) -> bool:
    """False for a view, a date, and a word such as Photos."""
    key = name_key(text)
    timely = DAY.match(key) or _TIME_OF_YEAR.fullmatch(key)
    return bool(key) and not (timely or view_named(key) or _GENERIC.fullmatch(key))


def day_in(text: str) -> datetime | None:
    if match := DAY.search(text):
        with suppress(ValueError):
            return parse_moment("-".join(match.group(1, 3, 4)) if match[1] else match[0])
    return None
