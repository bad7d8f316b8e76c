"""One decision on a real stone, in a stream where the snow and the light change every day."""

import hashlib
import json
import shutil
from datetime import datetime

import cv2
import numpy as np
import onnx
from onnx import numpy_helper

from edge.config import Config
from edge.inference.model import default_folder
from edge.media.pixels import Picture, read_picture
from edge.parsing.labels.formats import read_labels
from edge.render.card import save_photo
from edge.render.scene import paste
from edge.render.seal import Sprite
from edge.review import photos
from edge.review.workspace import open_workspace
from edge.segment.detection import box_overlap
from edge.segment.framing import Framing
from edge.segment.segmenter import open_segmenter
from edge.store import static_objects
from tests.benchmarks.compose_cards import lying_seals
from tests.kit import real
from tests.review.helpers import reviewing

# The dark stone, which shows on 10 to 12 December.
AT_THE_STONE = """SELECT {} FROM detections JOIN photos ON photos.id = photo_id
    LEFT JOIN effective_decisions ON detection_id = detections.id
    WHERE label = 'seal' AND x BETWEEN 250 AND 380 AND y BETWEEN 420 AND 560
    AND detections.width > 200 ORDER BY taken_at"""


def gullible_segmenter(folder, bias):
    """The installed one with its last step shifted, until it takes stones for seals."""
    shutil.copytree(default_folder("segmenter"), folder)
    judge = onnx.load(folder / "judge.onnx")
    (last,) = (weight for weight in judge.graph.initializer if weight.name == "classify.bias")
    shifted = numpy_helper.to_array(last) + np.float32([bias, 0, 0, 0, 0])
    last.CopyFrom(numpy_helper.from_array(shifted, last.name))
    onnx.save(judge, folder / "judge.onnx")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["judge"]["sha256"] = hashlib.sha256((folder / "judge.onnx").read_bytes()).hexdigest()
    manifest["judge"]["least_proposal"], manifest["resize"]["longest"] = 0.16, 512
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_a_seal_is_found_in_the_very_frame_in_which_it_lies_down_inside_a_false_seal(tmp_path):
    (day,) = real("fixed-cameras/val/snowy-stream").glob("20181212_*.jpg")
    stream, segmenter = read_picture(day), open_segmenter(gullible_segmenter(tmp_path / "model", 7))
    seal = next(lying_seals(read_labels(real("seals/field/val.json"))))
    picture = stream.pixels / np.float32(255)
    layers = (cv2.resize(layer, (200, 80)) for layer in (seal.colour, seal.alpha))
    box = cv2.boundingRect(paste(picture, Sprite(*layers), (462, 640)).view(np.uint8))
    watch = segmenter.watch(0.5)
    for frame in (stream, stream, Picture.of((255 * picture.clip(0, 1)).astype(np.uint8))):
        watch.see(frame, Framing())
    overlaps = [max(box_overlap(seen.bbox, box) for seen in frame) for frame in watch.settle()]
    assert 0.1 < overlaps[1] < 0.3
    assert overlaps[2] > 0.8


def test_one_decision_covers_the_stones_other_days_and_hides_no_seal(edge, tmp_path):
    days = sorted(real("fixed-cameras/val/snowy-stream").glob("2018121[012]_*.jpg"))
    edge("use", gullible_segmenter(tmp_path / "first", 9))
    edge("run", *days, "--station", "Puro")
    stones = edge.column(AT_THE_STONE.format("detections.id"))
    assert len(stones) == 3
    with open_workspace(Config(data=edge.data)) as workspace:
        offered = static_objects.recurring(workspace.store, 20)
    assert set(stones) in [set(recurring.pose_ids) for recurring in offered]
    with reviewing(edge) as reviewer:
        photos.dismiss_stone(reviewer, stones[0])
    assert edge.column(AT_THE_STONE.format("review")) == ["not a seal"] * 3

    # Seals of just the stone's size, lying on it.
    seals = list(lying_seals(read_labels(real("seals/field/val.json"))))[:4]
    for day, seal in enumerate(seals, 13):
        layers = (cv2.resize(layer, (300, 230)) for layer in (seal.colour, seal.alpha))
        picture = read_picture(days[-1]).pixels / np.float32(255)
        paste(picture, Sprite(*layers), (462, 715))
        pixels = (255 * picture.clip(0, 1)).astype(np.uint8)
        save_photo(tmp_path / f"later/{day}.jpg", pixels, datetime(2018, 12, day, 12))
    edge("run", tmp_path / "later", "--station", "Puro")
    reviews = ["not a seal"] * 3 + [None] * 4
    assert edge.column(AT_THE_STONE.format("review")) == reviews

    edge("use", gullible_segmenter(tmp_path / "second", 10))
    edge("reanalyse")
    assert edge.column(AT_THE_STONE.format("review")) == reviews
