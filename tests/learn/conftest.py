import pytest

from edge.review import photos
from edge.review.reviewer import Reviewer
from tests.learn.lab import LEAF, analyse, outline_in, thing


@pytest.fixture
def aino(workspace, edge, tmp_path):
    """She has dismissed a leaf on each of three days."""
    reviewer = Reviewer(workspace.store, "Aino")
    for photo_id in analyse(workspace, tmp_path, [[thing(LEAF, seed)] for seed in range(3)]):
        photos.dismiss(reviewer, outline_in(edge, photo_id))
    return reviewer
