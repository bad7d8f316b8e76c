import contextlib
import io
import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from edge.errors import UnreadableError
from edge.media.capture import read_capture
from edge.media.listing import DEEPEST_FOLDER, list_files
from edge.media.pixels import read_picture
from edge.media.video import read_frames
from edge.render.card import save_photo
from tests.kit import START, ground

PIXELS = cv2.GaussianBlur(ground(0, (64, 96)), (0, 0), 1.5)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_read_upright(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"a.{suffix}", Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PIXELS).save(path, exif=exif)
    picture, upright = read_picture(path), ImageOps.exif_transpose(Image.open(path))
    assert (picture.width, picture.height) == upright.size
    assert np.abs(picture.pixels - np.asarray(upright, float)).mean() < 1


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", "jpg"), ("CMYK", "jpg"), ("P", "png"), ("RGBA", "png"), ("I;16", "tif")],
)
def test_any_colour_mode_gives_the_same_picture(tmp_path, mode, suffix):
    grey = PIXELS[..., 1]
    image = (
        Image.fromarray(grey.astype(np.uint16) << 8)
        if mode == "I;16"
        else Image.fromarray(grey).convert(mode)
    )
    image.save(tmp_path / f"a.{suffix}")
    assert (
        np.abs(read_picture(tmp_path / f"a.{suffix}").pixels - grey[..., None].astype(float)).mean()
        < 2
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@given(share=st.floats(0, 0.97))
def test_a_file_that_is_cut_short_is_never_a_picture(tmp_path_factory, kind, share):
    content, path = io.BytesIO(), tmp_path_factory.getbasetemp() / "cut.jpg"
    Image.fromarray(PIXELS).save(content, kind)
    path.write_bytes(content.getvalue()[: int(share * content.tell())])
    with pytest.raises(UnreadableError):
        read_picture(path, 20)


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 255)), min_size=1, max_size=6))
def test_damaged_bytes_give_a_picture_or_a_reason(tmp_path_factory, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.jpg"
    save_photo(path, PIXELS, START)
    content = bytearray(path.read_bytes())
    for place, value in damage:
        content[place] = value
    path.write_bytes(content)
    assert len(read_capture(path).taken_at or START.isoformat()) == 19
    with contextlib.suppress(UnreadableError):
        assert read_picture(path, 20).pixels.shape[2] == 3


def test_too_many_pixels_are_refused_before_decoding(tmp_path):
    content = io.BytesIO()
    Image.new("L", (1, 1)).save(content, "PNG")
    header = b"IHDR" + struct.pack(">II", 12_000, 12_000) + content.getvalue()[24:29]
    (tmp_path / "a.png").write_bytes(
        content.getvalue()[:12]
        + header
        + struct.pack(">I", zlib.crc32(header))
        + content.getvalue()[33:]
    )
    with pytest.raises(UnreadableError, match="120 megapixels"):
        read_picture(tmp_path / "a.png")


def test_too_large_a_file_and_too_deep_a_folder_are_refused(tmp_path):
    (tmp_path / "a.jpg").touch()
    os.truncate(tmp_path / "a.jpg", 10**9)
    with pytest.raises(UnreadableError, match="500 MB"):
        read_picture(tmp_path / "a.jpg")
    tmp_path.joinpath(*"d" * (DEEPEST_FOLDER + 1)).mkdir(parents=True)
    assert "64 nested folders" in list_files(tmp_path).errors[0]


def write_video(path, frames, rate=5):
    video = cv2.VideoWriter(
        str(path.with_suffix(".avi")), cv2.VideoWriter.fourcc(*"MJPG"), rate, frames[0].shape[1::-1]
    )
    for frame in frames:
        video.write(frame[..., ::-1].copy())
    video.release()
    return path.with_suffix(".avi").rename(path)


@pytest.mark.parametrize(
    ("name", "numbers"), [("clip.AVI", [0, 5, 10]), ("day.TLS", list(range(12)))]
)
def test_a_video_is_sampled_and_a_time_lapse_is_read_whole(tmp_path, name, numbers):
    path = write_video(tmp_path / name, [PIXELS] * 12)
    assert [number for number, _ in read_frames(path)] == numbers
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableError, match=r"cut short|damaged"):
        list(read_frames(path))


def test_a_videos_count_is_that_of_its_fullest_frame(survey, demo, tmp_path):
    photos = [demo / f"Demo-bay/DCIM/100MEDIA/IMG_{number:04}.JPG" for number in (1, 9, 10, 6)]
    survey("run", write_video(tmp_path / "day.tls", [read_picture(one).pixels for one in photos]))
    assert survey.column("SELECT seal_count FROM photos WHERE kind = 'video'") == [2]
    found = survey.sql(
        "SELECT frame, best_candidate FROM seals JOIN detections ON id = detection_id WHERE"
        " source_path LIKE '%tls' ORDER BY 1, 2"
    )
    assert found == [(1, "Aalto"), (1, "Pisara"), (2, "Aalto"), (2, "Pisara"), (3, "Lumi")]
