"""Fixtures for the tests of symbol sources, which reach nothing but their own servers."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import pytest

from support.builder import Builder, Image
from support.source_mocks import Site


@pytest.fixture(autouse=True)
def isolated(no_outside_world: None) -> None:
    """Every test here needs it."""


@pytest.fixture
def site() -> Iterator[Callable[..., Site]]:
    """`site({"/path": content})` starts a web server on loopback, for this test."""
    with ExitStack() as sites:
        yield lambda *arguments, **options: sites.enter_context(Site(*arguments, **options))


@pytest.fixture(scope="session")
def app(builder: Builder) -> Image:
    return builder.macho()


@pytest.fixture(scope="session")
def library(builder: Builder) -> Image:
    return builder.elf()
