import pytest
from shop import MAPPING


@pytest.fixture
def mapping(tmp_path):
    path = tmp_path / "release" / "mapping.txt"
    path.parent.mkdir()
    path.write_text(MAPPING)
    return path
