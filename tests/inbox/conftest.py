from uuid import uuid4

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
    made = shared_server.post(
        "/api/v1/projects", json_body={"name": uuid4().hex}, token=shared_server.token, status=201
    )
    return Inbox(shared_server, made.json["id"])
