"""Fixtures that every black-box test can use."""

import gc
import os
import resource
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.builder import Builder  # noqa: E402
from support.cluster import Backends  # noqa: E402
from support.command import Faultline  # noqa: E402
from support.folders import BUILD, CHECKOUT  # noqa: E402
from support.server import Server  # noqa: E402
from support.source_mocks import leads_elsewhere  # noqa: E402
from support.tools import missing  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--cluster", action="store_true", help="run tests/inbox on a cluster")


def pytest_configure() -> None:
    # Programs crash on purpose, by the hundred.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The comparisons make millions of tuples, which the collector would visit again and again.
    gc.set_threshold(100_000)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers() -> Generator[None, int, int]:
    """One more than there are cores, for the time that tests spend waiting."""
    return (yield) + 1


@pytest.fixture(scope="session")
def faultline_path() -> Path:
    path = Path(os.environ.get("FAULTLINE", BUILD / "sanitized/faultline")).absolute()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: run `make sanitized`, or set $FAULTLINE")
    return path


@pytest.fixture
def faultline(faultline_path: Path, tmp_path_factory: pytest.TempPathFactory) -> Faultline:
    """Runs the command, with a home folder and a store of this test's own."""
    return Faultline(faultline_path, tmp_path_factory.mktemp("home"))


@pytest.fixture
def no_outside_world(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in filter(leads_elsewhere, list(os.environ)):
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def backends(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Backends]:
    """A cluster's services. A test that takes one away must bring it back."""
    with Backends(tmp_path_factory.mktemp("backends")) as started:
        yield started


@pytest.fixture
def installation() -> Callable[..., Server]:
    """What `serve` starts. The inbox's tests can have a cluster instead."""
    return Server


@pytest.fixture
def serve(
    installation: Callable[..., Server],
    faultline: Faultline,
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Callable[..., Server]]:
    """`serve("--flag", config={...})` starts a server with a new data folder, for this test."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(
            installation(
                faultline, tmp_path_factory.mktemp("server") / "data", *arguments, **options
            )
        )


@pytest.fixture(scope="session")
def corpus() -> Path:
    """The folder of public sample files."""
    path = Path(os.environ.get("FAULTLINE_CORPUS", CHECKOUT.parent / "shared/corpus")).absolute()
    if not path.is_dir():
        missing(f"no corpus at {path}: set $FAULTLINE_CORPUS")
    return path


@pytest.fixture(scope="session")
def builder(tmp_path_factory: pytest.TempPathFactory) -> Builder:
    """Builds images from tests/fixtures, once for all workers of a run."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent
    return Builder(root / "built")
