import pytest
from minified import Bundle


@pytest.fixture(scope="session")
def bundle(tmp_path_factory) -> Bundle:
    """Tests share it, and so must not change it."""
    return Bundle.make(tmp_path_factory.mktemp("web") / "static")


@pytest.fixture(scope="session")
def stack(bundle) -> str:
    return bundle.run()
