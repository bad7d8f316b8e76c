import csv
import json

import numpy as np
import pytest
from PIL import Image

from edge.errors import EdgeError
from edge.labels.formats import read_labels
from edge.render.card import save_photo
from tests.kit import ground

XS, YS = [20, 120, 120, 20], [10, 10, 50, 50]
SHAPE = {"name": "polygon", "all_points_x": XS, "all_points_y": YS}
REGION = {"shape_attributes": SHAPE, "region_attributes": {"name": "Pullervo"}}
TRUTH = np.zeros((80, 200), bool)
TRUTH[10:50, 20:120] = True


def as_json(content):
    def write(folder):
        (folder / "labels.json").write_text(json.dumps(content), "utf-8-sig")
        return folder / "labels.json"

    return write


def as_via_csv(folder):
    with (folder / "via.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["#filename", "file_size", "region_shape_attributes", "region_attributes"],
                ["a.jpg", 1, json.dumps(SHAPE), "{}"],
            ]
        )
    return folder / "via.csv"


def as_yolo(folder):
    (folder / "labels").mkdir()
    (folder / "labels/a.txt").write_text("1 0.1 0.125 0.6 0.125 0.6 0.625 0.1 0.625\r\n\r\n")
    (folder / "data.yaml").write_text("names: [boat, Ladoga seal]")
    return folder / "images"


def as_masks(pixels, name):
    def write(folder):
        (folder / "masks").mkdir()
        Image.fromarray(pixels).save(folder / "masks" / name)
        return folder

    return write


WRITERS = {
    "coco": as_json(
        {
            "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 80}],
            "categories": [{"id": 1, "name": "Seal"}],
            "annotations": [
                {
                    "image_id": 7,
                    "category_id": 1,
                    "segmentation": [np.ravel([XS, YS], "F").tolist()],
                }
            ],
        }
    ),
    "via 1": as_json({"a.jpg1": {"filename": "a.jpg", "regions": {"0": REGION}}}),
    "via 2": as_json(
        {
            "a.jpg1": {
                "filename": "A.JPG",
                "regions": [
                    {
                        "shape_attributes": {
                            "name": "rect",
                            "x": 20,
                            "y": 10,
                            "width": 100,
                            "height": 40,
                        }
                    }
                ],
            }
        }
    ),
    "via project": as_json(
        {
            "_via_settings": {},
            "_via_img_metadata": {"a.jpg1": {"filename": "a.jpg", "regions": [REGION]}},
        }
    ),
    "via csv": as_via_csv,
    "yolo": as_yolo,
    "mask": as_masks(TRUTH.astype(np.uint8), "a.png"),
    "jpeg mask": as_masks(TRUTH.astype(np.uint8) * 255, "a_mask.jpg"),
    "seal on black": as_masks(ground(1, TRUTH.shape) * TRUTH[..., None], "a.png"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_seal(tmp_path, name):
    save_photo(tmp_path / "images/a.jpg", ground(0, TRUTH.shape), None)
    (photo,) = read_labels(WRITERS[name](tmp_path))
    (seal,) = photo.instances
    assert (photo.path, seal.label) == (tmp_path / "images/a.jpg", "seal")
    assert (seal.mask & TRUTH).sum() / (seal.mask | TRUTH).sum() > 0.95


def test_boxes_and_missing_photos_are_named(tmp_path):
    with pytest.raises(EdgeError, match=r"no photo named a\.jpg"):
        read_labels(as_via_csv(tmp_path))
    save_photo(tmp_path / "images/a.jpg", ground(0), None)
    folder = as_yolo(tmp_path)
    (tmp_path / "labels/a.txt").write_text("1 0.5 0.5 0.2 0.2")
    with pytest.raises(EdgeError, match=r"a\.txt, line 1: a box, not an outline"):
        read_labels(folder)
