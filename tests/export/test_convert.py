import argparse
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import kornia
import numpy as np
import onnx
import pytest
import torch
from edge_export.convert.finish import finish
from edge_export.convert.hardnets import convert_hardnet
from edge_export.convert.parity import PatchCheck
from edge_export.graphs import trace
from torch import nn
from torchvision.models.detection import maskrcnn_resnet50_fpn, maskrcnn_resnet50_fpn_v2

from edge.errors import EdgeError
from edge.inference.manifest import SegmenterManifest
from edge.inference.model import Model, default_folder, open_any_model
from edge.media.pixels import Picture
from edge.segment.whole_frame import WholeFrameSegmenter
from tests.export.checkpoints import picture, settle, torchvision_model
from tests.kit import DETECTRON, ROOT

PATCHES = torch.rand(64, 1, 32, 32, generator=torch.Generator().manual_seed(0))


def kornias(kind):
    torch.manual_seed(0)
    model = kind(pretrained=False)
    if hasattr(model, "components"):
        model.components.normal_()
        model.mean.normal_(std=0.01)
    return settle(model, lambda one: one(PATCHES))


@pytest.mark.parametrize(
    ("kind", "wrap"),
    [
        (
            kornia.feature.HardNet,
            lambda weights: {
                "epoch": 9,
                "state_dict": weights,
                "args": argparse.Namespace(lr=np.float64(1)),
            },
        ),
        (
            kornia.feature.HardNet8,
            lambda weights: {f"module.{name}": one for name, one in weights.items()},
        ),
    ],
)
def test_a_hardnet_gives_kornias_descriptors(edge, tmp_path, kind, wrap):
    model = kornias(kind)
    torch.save(wrap(model.state_dict()), tmp_path / "net.pth")
    assert (
        "Parity:  cosine"
        in edge("export", "hardnet", tmp_path / "net.pth", "--output", tmp_path / "out").stdout
    )
    (ours,) = open_any_model(tmp_path / "out").run(PATCHES.numpy() * 255)
    assert (ours * model(PATCHES).detach().numpy()).sum(1).min() > 0.9999


def test_another_hardnet_rebuilds_the_catalogue(survey, demo, tmp_path):
    said = survey(
        "export", "hardnet", default_folder("hardnet"), "--output", tmp_path / "float"
    ).stdout
    assert "Int8" not in said
    before = survey.results()
    survey("use", tmp_path / "float")
    survey("reanalyse")
    query = (
        "SELECT DISTINCT model FROM methods WHERE id IN (SELECT method_id FROM sightings"
        " UNION SELECT method_id FROM poses)"
    )
    (models,) = survey.column(query)
    assert open_any_model(tmp_path / "float").manifest.sha256 in models.split("+")
    after = survey.results()
    # Chance matches differ between networks, so a stranger may turn from new to cannot tell.
    for results in (before, after):
        results["seals"] = [
            (*seal, verdict == "likely known") for *seal, verdict in results["seals"]
        ]
    assert after == before
    said = survey(
        "export",
        "hardnet",
        default_folder("hardnet"),
        "--output",
        tmp_path / "int8",
        "--int8",
        "--photos",
        demo / "known-seals",
    ).stdout
    assert "times as fast as float" in said
    assert (tmp_path / "int8/model.onnx").stat().st_size < 0.4 * (
        tmp_path / "float/model.onnx"
    ).stat().st_size


@pytest.mark.parametrize("fault", ["graph", "to_int8"])
def test_a_failed_check_leaves_no_folder(tmp_path, demo, fault):
    right = convert_hardnet(kornias(kornia.feature.HardNet).state_dict())
    wrong = convert_hardnet(kornia.feature.HardNet(pretrained=False).state_dict()).graph
    conversion = replace(right, **{fault: wrong if fault == "graph" else lambda *_: wrong})
    with pytest.raises(EdgeError, match="Nothing was written"):
        list(
            finish(
                conversion,
                PatchCheck(),
                tmp_path / "out",
                sorted(demo.glob("known-seals/K*/*/*2024.jpg")),
                int8=True,
            )
        )
    assert not (tmp_path / "out").exists()


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_checkpoints_code_runs_only_when_it_is_trusted(edge, tmp_path):
    torch.save(
        {
            "state_dict": kornias(kornia.feature.HardNet).state_dict(),
            "more": Payload(tmp_path / "ran"),
        },
        tmp_path / "net.pth",
    )
    arguments = ("export", "hardnet", tmp_path / "net.pth", "--output", tmp_path / "out")
    assert "--trust" in edge.fails(*arguments)
    assert not (tmp_path / "ran").exists()
    edge(*arguments, "--trust")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("kind", "spoil", "cause"),
    [
        ("hardnet", lambda content: content[:50_000], "cut off"),
        ("hardnet", lambda _: b"", "cut off"),
        (
            "hardnet",
            lambda _: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
            "git lfs pull",
        ),
        ("segmenter", bytes, "use `edge export hardnet`"),
        ("affnet", bytes, "not a checkpoint of AffNet"),
        ("pattern", bytes, "must come with its layers"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(edge, tmp_path, kind, spoil, cause):
    path = tmp_path / "net.pth"
    torch.save(kornia.feature.HardNet(pretrained=False).state_dict(), path)
    path.write_bytes(spoil(path.read_bytes()))
    said = edge.fails("export", kind, path, "--output", tmp_path / "out")
    assert (cause in said, "net.pth" in said, (tmp_path / "out").exists()) == (True, True, False)


def test_without_the_extra_it_says_what_to_install():
    script = (
        "import sys; sys.modules['torch'] = None; from edge.cli.main import edge; edge('export"
        " hardnet a --output b'.split())"
    )
    assert (
        "pip install '.[export]'"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize(
    ("build", "classes"), [(maskrcnn_resnet50_fpn, 3), (maskrcnn_resnet50_fpn_v2, 2)]
)
def test_torchvisions_mask_rcnn_gives_its_own_boxes(edge, tmp_path, build, classes, monkeypatch):
    # A thousand proposals take most of a minute to check, and show nothing that a few do not.
    monkeypatch.setattr(
        "torchvision.models.detection.rpn.RegionProposalNetwork.post_nms_top_n", lambda _: 16
    )
    model = torchvision_model(build, classes)
    torch.save(
        {"model": model.state_dict(), "epoch": 3} if classes == 3 else model.state_dict(),
        tmp_path / "rcnn.pth",
    )
    said = edge(
        "export", "segmenter", tmp_path / "rcnn.pth", "--size", 160, "--output", tmp_path / "out"
    ).stdout
    assert f"v{4 - classes}, ResNet-50" in said
    exported = Model(tmp_path / "out", SegmenterManifest)
    assert exported.manifest.classes == ("seal", "class_2")[: classes - 1]
    pixels = cv2.resize(picture().pixels, (224, 160))
    with torch.no_grad():
        (theirs,) = model([torch.tensor(pixels).permute(2, 0, 1) / 255])
    boxes, scores, labels, _ = exported.run(
        WholeFrameSegmenter(exported).prepare(Picture.of(pixels))
    )
    assert len(scores) == len(theirs["scores"]) > 2
    np.testing.assert_allclose(boxes, theirs["boxes"], atol=0.05)
    np.testing.assert_array_equal(labels + 1, theirs["labels"])


@pytest.mark.parametrize(
    "form", os.environ.get("DETECTRON2_FORMS", "R50-FPN R50-C4 R50-DC5").split()
)
def test_detectron2s_mask_rcnn_gives_its_own_predictors_boxes(edge, tmp_path, form):
    if not DETECTRON.exists():
        pytest.skip("Detectron2 is not installed: make detectron2")
    done = subprocess.run(
        [DETECTRON, "-m", "tests.export.detectron_round_trip", form, tmp_path],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    print(done.stdout)
    theirs, ours = json.loads(done.stdout.splitlines()[-1])
    assert len(theirs) > 0
    np.testing.assert_allclose(ours, theirs, atol=0.05)
    assert "make detectron2" in edge.fails(
        "export", "segmenter", tmp_path / "model_final.pth", "--output", tmp_path / "no"
    )


class BrightSquareYolo(nn.Module):
    """Speaks YOLO's format. Each cell proposes the square round it, as surely as the cell is
    bright."""

    def forward(self, image):
        cells = nn.functional.avg_pool2d(image.mean(1, keepdim=True), 16).flatten(2)
        centres = (
            torch.cartesian_prod(torch.arange(8), torch.arange(8)).flip(1).T[None] + 0.5
        ) * 16
        found = torch.cat(
            [
                centres,
                torch.full((1, 2, 64), 24.0),
                cells * 0,
                cells**9 + torch.arange(64) * 1e-4,
                torch.ones(1, 4, 64),
            ],
            1,
        )
        return found, (nn.functional.avg_pool2d(image[:, :1], 4) - 0.5).repeat(1, 4, 1, 1) * 5


def test_a_yolo_file_is_wrapped_with_its_boxes_in_place(edge, tmp_path):
    graph = onnx.load_from_string(
        trace(BrightSquareYolo(), torch.rand(1, 3, 128, 128), "images", {}, ["output0", "output1"])
    )
    onnx.helper.set_model_props(graph, {"names": "{0: 'Human', 1: 'Ringed seal'}"})
    onnx.save(graph, tmp_path / "yolo.onnx")
    assert (
        "Classes: person, seal"
        in edge("export", "segmenter", tmp_path / "yolo.onnx", "--output", tmp_path / "out").stdout
    )
    pixels = np.zeros((640, 1280, 3), np.uint8)
    pixels[160:320, 800:960] = 255
    (seal,) = WholeFrameSegmenter(Model(tmp_path / "out", SegmenterManifest))(Picture.of(pixels))
    assert (seal.label, seal.bbox) == ("seal", pytest.approx((800, 160, 160, 160), abs=8))


class KerasLike(nn.Module):
    def forward(self, image):
        planes = image.permute(0, 3, 1, 2)
        return (
            (12 * (planes - nn.functional.avg_pool2d(planes, 15, 1, 7)))
            .sigmoid()
            .permute(0, 2, 3, 1)
        )


def test_norppa_uses_an_exported_pattern_network_and_affnet(edge, demo, tmp_path):
    (tmp_path / "unet.onnx").write_bytes(
        trace(KerasLike(), torch.rand(1, 512, 512, 1), "input_1", {}, ["out"])
    )
    torch.save(nn.Sequential(nn.Conv2d(1, 1, 3, padding=1)), tmp_path / "whole.pt")
    affnet = kornia.feature.LAFAffNetShapeEstimator(pretrained=False).eval()
    torch.save({"state_dict": affnet.state_dict()}, tmp_path / "AffNet.pth")
    edge("export", "pattern", tmp_path / "whole.pt", "--trust", "--output", tmp_path / "whole")
    for kind, name in (("pattern", "unet.onnx"), ("affnet", "AffNet.pth")):
        edge("export", kind, tmp_path / name, "--output", tmp_path / kind)
        edge("use", tmp_path / kind)
    across, shear, down = affnet.features(affnet._normalize_input(PATCHES)).detach().flatten(1).T
    np.testing.assert_allclose(
        open_any_model(tmp_path / "affnet").run(PATCHES.numpy())[0].reshape(-1, 4).T,
        [1 + across, 0 * shear, shear, 1 + down],
        atol=1e-4,
    )
    edge("enroll", demo / "known-seals", "--method", "norppa")
    (record,) = edge.json(
        "identify", demo / "Demo-bay/DCIM/100MEDIA/IMG_0006.JPG", "--method", "norppa"
    )
    assert record["detections"][0]["candidates"][0]["individual"] == "Lumi"
    assert edge.column("SELECT model FROM methods WHERE stage = 'describe'")[0].count("+") == 3
