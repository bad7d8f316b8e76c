"""Turn descriptors without looking at the pixels again (steerers: Bökman et al., 2024).

Our HardNet is trained so that turning a patch by an angle turns the i-th pair of its values by
`frequencies[i]` times that angle. A seal that has rolled is then matched from stored descriptors.
"""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Floats


def turned(descriptors: Floats, frequencies: Sequence[int], angle: float) -> Floats:
    """What N x D descriptors would be if each point x + iy were moved to (x + iy) e^(i angle)."""
    pairs = np.ascontiguousarray(descriptors, np.float32).view(np.complex64)
    spin = np.exp(1j * angle * np.array(frequencies)).astype(np.complex64)
    return np.asarray((pairs * spin).view(np.float32))
