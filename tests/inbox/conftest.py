"""These tests run on a single server, or with --cluster on a cluster."""

from contextlib import contextmanager

import pytest

from support.cluster import Cluster
from support.command import Faultline
from support.inbox import Inbox
from support.server import Server, eventually


@pytest.fixture(scope="session")
def installation(request):
    """What starts a server, with the arguments of `Server`."""
    if not request.config.getoption("cluster"):
        return Server
    backends = request.getfixturevalue("backends")

    @contextmanager
    def ready_cluster(faultline, data, *arguments, **options):
        with Cluster(faultline, data, backends, *arguments, **options) as cluster:
            eventually(lambda: cluster.get("/ready", status=None).status == 200)
            yield cluster

    return ready_cluster


@pytest.fixture(scope="session")
def shared_server(installation, faultline_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    with installation(Faultline(faultline_path, folder), folder / "data") as server:
        yield server


@pytest.fixture
def inbox(shared_server):
    """A new project, on a server that other tests use too."""
    return Inbox.of_new_project(shared_server)
