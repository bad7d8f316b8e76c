"""Read the date and time that a trail camera prints along the top or bottom of a frame."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.arrays import Pixels
from edge.media.stamps import MONTH_NAME, readings_of
from edge.media.video import read_frames

US_STYLE = " (US style)"
_WIDTHS = (1024, 1280, 1600)  # px. Two readings must agree, so that a misread digit is not kept
_STRIP = 1 / 9  # of the frame's height
_MARGIN = 8  # px
_SMALLEST = (180, 320)  # px, down and across, in which a banner can be made out
_LEAST_SCORE = 0.9
_YEAR, _PART = r"(?:19|20)\d\d", rf"(?:\d\d|\d(?!\d)|{MONTH_NAME})"
_DATE = re.compile(
    rf"(?<![\d:])(?:(?:{_YEAR}|{_PART}) ?([-/.]) ?{_PART} ?\1 ?(?:{_YEAR}|{_PART})"
    rf"|\d\d? ?{MONTH_NAME} ?{_YEAR}|{MONTH_NAME} ?\d\d?,? {_YEAR})"
)
# Half an AM or PM, or half the seconds, makes it no time at all.
_TIME = re.compile(r"(?<![\d:])\d\d?:\d\d(?::\d\d)?(?: ?[ap]m|(?![\d:]| ?[ap]\b|[a-z]))")


@cache
def can_read_banners() -> bool:
    return find_spec("rapidocr") is not None


def read_banner(path: Path) -> str:
    """Such as '07/06/2023 08:05:06am', with the date as printed. Empty if none is sure."""
    ((_, picture),) = read_frames(path, _WIDTHS[-1], only=[0])
    pixels = picture.pixels
    if np.less(pixels.shape[:2], _SMALLEST).any():
        return ""
    height = round(min(pixels.shape[:2]) * _STRIP)
    strips = np.vstack([pixels[:height], pixels[-height:]])
    stamps, words = [], []
    for width in _WIDTHS:
        texts = _texts_in(strips, width)
        if not any(re.search(r"\d:\d\d", text) for text in texts):
            break
        words += texts
        if (stamp := stamp_in(texts)) and stamp in stamps:
            return stamp + US_STYLE * _is_us_style(" ".join(words))
        stamps.append(stamp)
    return ""


def readings_in(banner: str) -> dict[str, datetime]:
    return readings_of(banner.removesuffix(US_STYLE))


def _is_us_style(words: str) -> bool:
    """Slashes, AM or PM, and Fahrenheit alone."""
    signs = (r"\d/\d\d?/\d", r"\d ?[AaPp][Mm]", r"\d ?(?:°?F\b|℉)")
    return all(re.search(sign, words) for sign in signs) and not re.search(
        r"\d ?(?:°?C\b|℃)", words
    )


def stamp_in(texts: Iterable[str]) -> str:
    """The one date and the one time among a banner's words."""
    words = re.sub(r" ?: ?", ":", " ".join(texts).lower())
    dates = [date[0] for date in _DATE.finditer(words)]
    times = _TIME.findall(_DATE.sub(" | ", words))
    if len(dates) != 1 or len(times) != 1:
        return ""
    stamp = f"{'/'.join(re.findall(r'[a-z]+|[0-9]+', dates[0]))} {times[0].replace(' ', '')}"
    return stamp if readings_of(stamp) else ""


def _texts_in(strips: Pixels, width: int) -> list[str]:
    scale = width / strips.shape[1]
    smoothing = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    resized = cv2.resize(strips, None, fx=scale, fy=scale, interpolation=smoothing)
    reading = _reader()(np.pad(resized, ((_MARGIN,), (_MARGIN,), (0,))))
    # An unsure word is kept, since it may be the PM. Unsure digits are not.
    scored = zip(reading.txts or (), reading.scores or (), strict=True)
    return [text for text, score in scored if score >= _LEAST_SCORE or not re.search(r"\d", text)]


@cache
def _reader() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.use_vertical_padding": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": 2 * _WIDTHS[-1],
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
