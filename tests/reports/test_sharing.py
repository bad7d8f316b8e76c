import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

from edge.parsing.labels.formats import read_labels
from tests.reports.test_exports import PROJECT

SEAL, SHORE = np.s_[14:36, 14:56], np.s_[:, 64:]


@pytest.fixture
def photo(field):
    """Noise, in which the model has found a seal and would have missed a person."""
    field.deploy("Kivi")
    field.sighting("Kivi", "2026-05-10T10:00", name="Kaisla")
    sha256 = field.store.value("SELECT sha256 FROM photos")
    path = field.workspace.location_of(sha256)
    path.parent.mkdir(exist_ok=True)
    noise = np.random.default_rng(0).integers(0, 255, (50, 100), np.uint8)
    Image.fromarray(noise).convert("RGB").save(path, quality=95)
    field.store.change(
        """INSERT INTO catalogue_photos (individual_id, sha256, source_path, view, outline)
        SELECT ?, ?, '', 'left', outline FROM detections""",
        [field.seal("Kaisla"), sha256],
    )
    return path


def decide(field, kind, value):
    order = str(field.store.value("SELECT count(*) FROM decisions"))
    made = dict.fromkeys(("made_at", "ordered_at", "made_by", "summary"), order)
    decision = field.store.insert("decisions", made | {"kind": kind, "value": value})
    query = "INSERT INTO anchors (decision_id, sha256, frame, outline) SELECT ?, sha256, 0, outline"
    field.store.change(f"{query} FROM photos, detections", [decision])


def is_sharp(file, part):
    return np.abs(np.diff(np.asarray(Image.open(file).convert("L"), int)[part])).mean() > 30


@pytest.mark.usefixtures("photo")
def test_a_photo_leaves_whole_only_on_a_persons_word(field, edge, tmp_path):
    def shared(folder, *options):
        report = "report", "--format", "camtrap-dp", "--output", tmp_path / folder
        edge(*report, "--with-photos", *PROJECT, *options)
        [copy] = (tmp_path / folder).glob("media/*")
        return is_sharp(copy, SEAL), is_sharp(copy, SHORE)

    assert shared("default") == (True, False)
    assert shared("asked", "--include-people") == (True, True)
    assert "media is there already" in edge.fails(
        "report", "--format", "camtrap-dp", "--output", tmp_path / "asked"
    )
    decide(field, "person", "no")
    assert shared("cleared") == (True, True)
    decide(field, "person", "yes")
    assert "photos of people: 1" in edge.fails("report", "--format", "coco", "--output", tmp_path)


@pytest.mark.usefixtures("photo")
@pytest.mark.parametrize("name", ["wildbook", "catalogue", "album"])
def test_a_crops_margin_is_blurred_too(edge, tmp_path, name):
    said = edge("report", "--format", name, "--output", tmp_path / "out").stdout
    if name == "album":
        [jpeg] = re.findall('base64,(.+?)"', (tmp_path / "out.html").read_text())
        crop = io.BytesIO(base64.b64decode(jpeg))
    else:
        [crop] = (tmp_path / "out").rglob("*.jpg")
    assert (is_sharp(crop, np.s_[8:30, 8:50]), is_sharp(crop, np.s_[:3])) == (True, False)
    assert "is blurred" in said


def test_labels_point_at_a_photo_that_may_not_be_copied(photo, field, edge, tmp_path):
    decide(field, "note", '{"notes": "A note vouches for no outline"}')
    assert "no corrected or reviewed" in edge.fails(
        "report", "--format", "labels", "--output", tmp_path
    )
    decide(field, "identity", None)
    edge("report", "--format", "labels", "--output", tmp_path / "here")
    assert [labelled.path for labelled in read_labels(tmp_path / "here")] == [photo]
    edge("report", "--format", "labels", "--output", tmp_path / "away", "--include-people")
    [copy] = read_labels(tmp_path / "away")
    assert (copy.path.parent, is_sharp(copy.path, SHORE)) == (tmp_path / "away/photos", True)
