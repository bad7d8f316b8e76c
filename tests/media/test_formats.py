"""HEIC, and JPEGs whose end is not as it should be."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edge.errors import UnreadableError
from edge.media.capture import read_capture
from edge.media.pixels import read_picture
from tests.kit import ground

# 96 by 64 px, red on the left and blue on the right, and marked to be turned clockwise.
HEIC = Path(__file__).with_name("upright-phone.heic")


def test_a_phones_heic_is_dated_and_turned_upright_once():
    picture = read_picture(HEIC)
    assert (picture.width, picture.height, picture.pixels.shape) == (64, 96, (96, 64, 3))
    assert (picture.pixels[5, 32].argmax(), picture.pixels[90, 32].argmax()) == (0, 2)
    assert read_capture(HEIC).taken_at == "2026-05-20T08:30:15"


def test_a_heic_that_is_cut_short_is_no_picture(tmp_path):
    (tmp_path / "a.heic").write_bytes(HEIC.read_bytes()[:-30])
    with pytest.raises(UnreadableError):
        read_picture(tmp_path / "a.heic")


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("padding", [b"", b"\xff", bytes(9000), b"\xff" * 9000], ids=len)
def test_a_jpeg_needs_all_its_pixels_but_no_end_marker(tmp_path, options, padding):
    content, path = io.BytesIO(), tmp_path / "a.jpg"
    Image.fromarray(ground(0, (64, 96))).save(content, "JPEG", **options)
    path.write_bytes(content.getvalue())
    whole = read_picture(path).pixels
    path.write_bytes(content.getvalue()[:-2] + padding)
    assert np.array_equal(read_picture(path).pixels, whole)
    path.write_bytes(content.getvalue()[:-60] + padding)
    with pytest.raises(UnreadableError, match="cut short"):
        read_picture(path)
