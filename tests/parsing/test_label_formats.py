import csv
import json
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.catalogue.sources import read_entries
from edge.errors import EdgeError
from edge.media.masks import encode_mask
from edge.parsing.labels.formats import read_labels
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


def coco_with(segmentation, images=1):
    return {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 80}] * images,
        "categories": [{"id": 1, "name": "seal"}],
        "annotations": [{"image_id": 7, "category_id": 1, "segmentation": segmentation}],
    }


def via_with(region, name="a.jpg"):
    return {"a": {"filename": name, "regions": [REGION | region]}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (coco_with([]), "annotation 1 is a box, not an outline"),
        (coco_with([[1, 1, 9, 1, 9, 9, 1]]), "not x, y pairs"),
        (coco_with([[1, 1, 9, 1, 9, np.nan]]), "segmentation"),
        (coco_with([[1, 1, 9, 1, 9, 9]], images=2), "the same id"),
        (coco_with({"size": [80, 200], "counts": "T3"}), "mask that is damaged"),
        (coco_with({"size": [200, 80], "counts": [16000]}), "not the size of its image"),
        (via_with({"shape_attributes": SHAPE | {"all_points_y": YS[1:]}}), "differ in length"),
    ],
)
def test_a_wrong_outline_is_refused(tmp_path, content, cause):
    with pytest.raises(EdgeError, match=f"labels.json.*{cause}"):
        read_labels(as_json(content)(tmp_path))


@given(st.sets(st.integers(0, TRUTH.size), max_size=9))
def test_packed_runs_give_back_their_mask(tmp_path_factory, edges):
    (folder := tmp_path_factory.getbasetemp() / "runs").mkdir(exist_ok=True)
    (folder / "a.jpg").touch()
    mask = np.searchsorted(sorted(edges), range(TRUTH.size), "right").reshape(200, 80).T % 2
    runs = {"size": [80, 200], "counts": encode_mask(mask)["counts"].decode()}
    (photo,) = read_labels(as_json(coco_with(runs))(folder))
    assert np.array_equal(photo.instances[0].mask, mask)


def test_a_ticked_class_counts_and_a_name_from_macos_is_found(tmp_path):
    save_photo(tmp_path / "sääksi.jpg", ground(0), None)
    ticked = {"region_attributes": {"Class": {"person": False, "Boat": True}}}
    (photo,) = read_labels(as_json(via_with(ticked, normalize("NFD", "sääksi.jpg")))(tmp_path))
    assert (photo.path, photo.instances[0].label) == (tmp_path / "sääksi.jpg", "boat")


@pytest.mark.parametrize(
    ("name", "renamed"),
    [
        ("yolo", {"labels/a.txt": "labels/A.TXT", "labels": "Labels", "data.yaml": "data.YML"}),
        ("coco", {"labels.json": "Images/Labels.JSON"}),
        ("coco", {"labels.json": "images.JSON"}),
        ("mask", {"masks": "Images/Masks"}),
    ],
)
def test_labels_in_another_letter_case_are_not_taken_for_no_seals(tmp_path, name, renamed):
    save_photo(tmp_path / "Images/a.jpg", ground(0, TRUTH.shape), None)
    WRITERS[name](tmp_path)
    for old, new in renamed.items():
        (tmp_path / old).rename(tmp_path / new)
    (photo,) = read_labels(tmp_path / "Images")
    assert [(one.label, one.mask.sum()) for one in photo.instances] == [("seal", TRUTH.sum())]


def test_an_outline_of_a_resized_photo_is_not_enrolled(tmp_path):
    save_photo(tmp_path / "a.jpg", ground(0, (40, 100)), None)
    content = coco_with([[1, 1, 9, 1, 9, 9]])
    content["annotations"][0]["individual"] = "Aino"
    with pytest.raises(EdgeError, match=r"a\.jpg was outlined at another size"):
        read_entries(as_json(content)(tmp_path))
