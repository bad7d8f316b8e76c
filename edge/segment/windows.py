"""The part of a frame that the judge is shown. Training and the runtime must agree on it."""

import numpy as np

from edge.arrays import Floats

# A window's side is these shares of the box's side and of the box's longer side, added together.
# So a long seal is stretched a little when its window is made square, but stays recognisable.
OF_SIDE, OF_LENGTH = 0.95, 0.4


def window_round(box: Floats, size: tuple[int, int]) -> Floats:
    """Left, top, right and bottom, as for `box`, and inside a frame of `size`."""
    centre, sides = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    reach = (OF_SIDE * sides + OF_LENGTH * sides.max()) / 2
    return np.concatenate([centre - reach, centre + reach]).clip(0, size * 2)
