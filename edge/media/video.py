"""Frames sampled from a trail camera's video."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from edge.errors import UnreadableError, noticing_lack_of_memory
from edge.media.listing import kind_of
from edge.media.pixels import MOST_PIXELS, Picture, read_picture, require_memory

MOST_VIDEO_FRAMES = 250_000  # over two hours at 30 a second
_SAMPLES_A_SECOND = 1
_USUAL_AREA, _LARGEST_AREA = 1920 * 1080, 7680 * 4320  # px, for a header that cannot be trusted
_FRAMES_HELD = 2
_MISSING_SHARE = 0.05  # of the frames that a header promises; cameras round this number

# FFmpeg must not chatter, nor follow a playlist in disguise to other files or to the network.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = (
    "format_whitelist;avi,mov,matroska,asf,mpegts|threads;1"
)
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def read_frames(
    path: Path, longest: int | None = None, scale: float = 1, only: Collection[int] | None = None
) -> Iterator[tuple[int, Picture]]:
    """The frames to analyse, or `only` those, each with its number. A still is frame 0."""
    if kind_of(path.name) != "video":
        yield 0, read_picture(path, longest, scale)
        return
    with _opened(path) as video:
        yield from _sampled(video, _step(path, video), only)


def sampling_of(path: Path) -> tuple[float, range]:
    """A video's frames a second, and the frames that are analysed."""
    with _opened(path) as video:
        frames = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
        return video.get(cv2.CAP_PROP_FPS), range(0, frames, _step(path, video))


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    try:
        with path.open("rb") as file, noticing_lack_of_memory():
            # By descriptor, because OpenCV crashes on a name that is not UTF-8.
            video = cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
            try:
                if not video.isOpened():
                    raise UnreadableError(
                        "the video is damaged, or of a format that cannot be read"
                    )
                yield video
            except UnreadableError:
                require_memory(_FRAMES_HELD * min(_area(video) or _USUAL_AREA, _LARGEST_AREA))
                raise
            finally:
                video.release()
    except OSError as error:
        raise UnreadableError(error.strerror) from None


def _area(video: cv2.VideoCapture) -> float:
    return max(0, video.get(cv2.CAP_PROP_FRAME_WIDTH)) * video.get(cv2.CAP_PROP_FRAME_HEIGHT)


def _step(path: Path, video: cv2.VideoCapture) -> int:
    time_lapse = path.suffix.lower() == ".tls"
    return 1 if time_lapse else max(1, round(video.get(cv2.CAP_PROP_FPS) / _SAMPLES_A_SECOND))


def _sampled(
    video: cv2.VideoCapture, step: int, only: Collection[int] | None
) -> Iterator[tuple[int, Picture]]:
    promised = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
    if _area(video) > MOST_PIXELS:
        raise UnreadableError(f"the video is over the limit of {MOST_PIXELS // 10**6} megapixels")
    frame = 0
    while max(promised, frame) <= MOST_VIDEO_FRAMES and video.grab():
        if frame % step == 0 if only is None else frame in only:
            decoded, pixels = video.retrieve()
            if not decoded:
                raise UnreadableError(f"the video is damaged at frame {frame}")
            yield frame, Picture.of(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
            if only is not None and frame == max(only):
                return
        frame += 1
    if max(promised, frame) > MOST_VIDEO_FRAMES:
        raise UnreadableError(f"the video is over the limit of {MOST_VIDEO_FRAMES:,} frames")
    if frame == 0 or promised - frame > max(1, _MISSING_SHARE * promised):
        raise UnreadableError(f"the video is cut short: {frame} of {promised} frames can be read")
