import pytest

from tests.season.fieldwork import Fieldwork


@pytest.fixture
def field(workspace):
    return Fieldwork(workspace)
