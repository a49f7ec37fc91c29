from contextlib import ExitStack

import pytest

from support.cluster import Cluster


@pytest.fixture
def cluster(faultline, backends, tmp_path_factory):
    """`cluster("--flag", config={...})` starts a new installation's nodes, for this test."""
    with ExitStack() as clusters:
        yield lambda *arguments, **options: clusters.enter_context(
            Cluster(faultline, tmp_path_factory.mktemp("cluster"), backends, *arguments, **options)
        )
