"""ClickHouse answers every question as SQLite does, on the old engine and on the current one."""

import pytest

from support.services.clickhouse import Chdb, ClickHouse
from support.tools import run_tool

VIEWS = {
    *("~total", "timeline", "group_timeline", "users", "facet", "~release", "health"),
    *("list", "failure", "event", "attachment", "~missing", "missing_order", "lacking", "deleted"),
}


def answers(faultline_path, *store):
    """The lines under each question. Those that start with ~ have no promised order."""
    printed = run_tool(faultline_path.with_name("event_views"), *store)
    sections = (section.splitlines() for section in printed.split("\n# "))
    return {
        question: sorted(lines, key=lambda line: line if line.startswith("~") else "")
        for question, *lines in sections
    }


@pytest.fixture(scope="module")
def expected(faultline_path, tmp_path_factory):
    return answers(faultline_path, tmp_path_factory.mktemp("sqlite") / "events.sqlite")


def test_the_questions_reach_every_view_and_most_find_events(expected):
    assert {line.split()[0] for lines in expected.values() for line in lines} == VIEWS
    with_events = [lines for lines in expected.values() if lines[-1].startswith("~total")]
    assert len(with_events) > len(expected) / 2


@pytest.mark.parametrize("engine", [ClickHouse, Chdb])
def test_every_answer_is_the_same(engine, expected, faultline_path, tmp_path):
    with engine(tmp_path) as server:
        actual = answers(faultline_path, *server.settings("views").values())
    assert actual.keys() == expected.keys()
    for question, lines in expected.items():
        assert actual[question] == lines, question
