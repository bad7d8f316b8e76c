"""Names for the kinds of array that the stages exchange."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not track element types, so these name a role rather than enforce one.
Pixels: TypeAlias = NDArray[Any]  # uint8, height x width x 3 in RGB order, or height x width
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
