import numpy as np
import pytest
from edge_export.convert.conversion import InMemory
from edge_export.convert.parity import SegmenterCheck

from edge.inference.manifest import Origin, Resize, SegmenterManifest
from edge.media.pixels import Picture

MANIFEST = SegmenterManifest(
    origin=Origin(architecture="boxes", checkpoint=""),
    resize=Resize(longest=320),
    classes=("seal", "person"),
    threshold=0.5,
)
LEFT, RIGHT = (20, 20, 120, 80), (100, 20, 200, 80)  # they overlap


def agree(first, second):
    """Each model always gives the same rows of box, score and class, with masks that fill them."""

    def model(rows):
        boxes, scores, classes = (np.array(part, np.float32) for part in zip(*rows, strict=True))
        masks = np.ones((len(rows), 28, 28), np.float32)
        return InMemory(MANIFEST, lambda _: [boxes, scores, classes, masks])

    picture = Picture.of(np.zeros((120, 160, 3), np.uint8))
    return SegmenterCheck().compare(model(first), model(second), [picture], True).passed


@pytest.mark.parametrize("top", np.arange(100, 102, 0.5))
def test_a_model_equals_itself_though_a_mask_is_thinner_than_a_pixel(top):
    rows = [(LEFT, 0.9, 0), ((20, top, 80, top + 1), 0.8, 0)]
    assert agree(rows, rows)
    assert not agree(rows, [rows[0], ((20, top + 6, 80, top + 7), 0.8, 0)])


@pytest.mark.parametrize("surer", [0.99, 0.99001])
def test_rounding_may_swap_two_equally_sure_seals_that_overlap(surer):
    assert agree([(LEFT, surer, 0), (RIGHT, 0.99, 0)], [(RIGHT, surer, 0), (LEFT, 0.99, 0)])


@pytest.mark.parametrize(
    "changed",
    [
        [],
        [((104, 20, 204, 80), 0.8, 0)],
        [(RIGHT, 0.8, 1)],
        [(RIGHT, 0.95, 0)],
        [(RIGHT, 0.8, 0), ((20, 100, 80, 160), 0.7, 0)],
    ],
    ids=["lost", "moved", "another class", "surer", "one more"],
)
def test_a_real_difference_fails(changed):
    assert not agree([(LEFT, 0.9, 0), (RIGHT, 0.8, 0)], [(LEFT, 0.9, 0), *changed])
