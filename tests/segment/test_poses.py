import numpy as np

from edge.media.pixels import Picture
from edge.segment.detection import Detection
from edge.segment.poses import Poses

SQUARE = np.array([(5, 5), (70, 5), (70, 70), (5, 70)], float)


def test_different_seals_share_no_pose_when_frames_are_seen_again():
    rng, poses = np.random.default_rng(0), Poses()
    seals = [Detection("seal", 1, SQUARE + np.array([80 * place, 0])) for place in range(2)]
    for step in (0, 1, 1, 0):
        picture = Picture(rng.integers(0, 256, (80, 160, 3), np.uint8), 160, 80)
        poses.see(picture, {(step, place): seal for place, seal in enumerate(seals)})
    keys = [(step, place) for step in range(2) for place in range(2)]
    assert poses.sharpest(keys) == {key: key for key in keys}
