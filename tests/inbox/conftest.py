import pytest

from support.command import Faultline
from support.inbox import Inbox
from support.server import Server


@pytest.fixture(scope="session")
def shared_server(faultline_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    with Server(Faultline(faultline_path, folder), folder / "data") as server:
        yield server


@pytest.fixture
def inbox(shared_server):
    """A new project, on a server that other tests use too."""
    return Inbox.of_new_project(shared_server)
