"""Decode a photo to upright RGB, no larger than the job needs."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pi_heif
import simplejpeg
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from edge.arrays import Floats, Pixels
from edge.errors import OutOfMemoryError, UnreadableError, is_out_of_memory, noticing_lack_of_memory
from edge.media.jpeg import with_end_marker

MOST_PIXELS = 120_000_000
MOST_PHOTO_BYTES = 500_000_000
_DECODER_BYTES, _DECODER_BYTES_A_PIXEL = 32_000_000, 8
# Loaded now, or the first TIFF would load all of Pillow's formats when memory may be short.
Image.preinit()
FORMATS = ("JPEG", "PNG", TiffImagePlugin.TiffImageFile.format, "HEIF")
# EXIF orientation: whether to swap the axes, then the step down the rows and along the columns.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
warnings.filterwarnings("ignore", module=r"PIL\.")  # odd metadata is normal on trail cameras
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, decode_threads=1)


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    width: int  # of the upright, full-size photo, which `pixels` may be smaller than
    height: int

    @staticmethod
    def of(pixels: Pixels) -> "Picture":
        return Picture(pixels, pixels.shape[1], pixels.shape[0])

    @property
    def reduction(self) -> Floats:
        """Px of `pixels` for each px of the photo, across and down."""
        return np.asarray(np.divide(self.pixels.shape[1::-1], (self.width, self.height)))


def read_picture(path: Path, longest: int | None = None, scale: float = 1) -> Picture:
    """A JPEG may come back reduced: to a longer side of no less than `longest` px, or else to no
    less than `scale` of its size."""
    try:
        if path.stat().st_size > MOST_PHOTO_BYTES:
            raise UnreadableError(f"the photo is over the limit of {MOST_PHOTO_BYTES // 10**6} MB")
        with noticing_lack_of_memory():
            content = path.read_bytes()
    except OSError as error:
        raise UnreadableError(error.strerror) from None
    if not content:
        raise UnreadableError("the file is empty")
    try:
        return _decode(content, longest, scale)
    except UnidentifiedImageError:
        require_memory()
        raise UnreadableError("not a JPEG, PNG, TIFF or HEIC picture") from None
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except UnreadableError:
        raise
    except Exception as error:  # Pillow raises many kinds for a damaged header
        if is_out_of_memory(error):
            raise OutOfMemoryError from None
        require_memory()
        raise UnreadableError(f"the picture is damaged or cut short ({error})") from None


def _decode(content: bytes, longest: int | None, scale: float) -> Picture:
    content = with_end_marker(content)
    image = Image.open(io.BytesIO(content), formats=FORMATS)
    width, height = image.size
    if width * height > MOST_PIXELS:
        raise _too_many_pixels()
    if image.format in ("JPEG", "MPO") and image.mode != "CMYK":
        pixels = _decode_jpeg(content, image, longest / max(image.size) if longest else scale)
    else:
        pixels = _to_rgb(image)
        width, height = image.size  # Pillow turns a TIFF upright as it loads
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    swap, row_step, column_step = _ORIENTATIONS.get(orientation, (False, 1, 1))
    if swap:
        pixels, width, height = cv2.transpose(pixels), height, width
    return Picture(np.ascontiguousarray(pixels[::row_step, ::column_step]), width, height)


def _decode_jpeg(content: bytes, image: Image.Image, scale: float) -> Pixels:
    # Only halves, quarters and eighths have fast code in libjpeg-turbo.
    shrink = next((n for n in (8, 4, 2) if n * scale <= 1), 1)
    width, height = (-(-side // shrink) for side in image.size)
    try:
        return np.asarray(simplejpeg.decode_jpeg(content, min_width=width, min_height=height))
    except ValueError as error:
        # Strict decoding notices lost data, which Pillow paints grey. It also objects to harmless
        # quirks, such as the padding that some cameras put between markers.
        lost_data = any(sign in str(error).lower() for sign in ("premature", "bad huffman", "rst"))
        if lost_data or is_out_of_memory(error):
            raise
        image.draft("RGB", (width, height))
        return _to_rgb(image)


def require_memory(pixel_count: float = 0) -> None:
    """Call it before blaming a file: FFmpeg and Pillow report a failed allocation as bad data."""
    with noticing_lack_of_memory():
        np.empty(_DECODER_BYTES + int(pixel_count) * _DECODER_BYTES_A_PIXEL, np.uint8)


def _to_rgb(image: Image.Image) -> Pixels:
    try:
        image.load()
    except OSError:
        require_memory(image.width * image.height)
        raise
    if image.mode.startswith("I"):
        return np.dstack([(np.asarray(image) >> 8).astype(np.uint8)] * 3)
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def _too_many_pixels() -> UnreadableError:
    return UnreadableError(f"the photo is over the limit of {MOST_PIXELS // 10**6} megapixels")
