import pytest

from .scenes import Scene


@pytest.fixture
def scene():
    """ObtainDiamond, with the player on an empty stage."""
    return Scene().stage()
