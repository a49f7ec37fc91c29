"""Writing to ClickHouse: on the old engine, on the current one and on replicas."""

import signal
import subprocess

import pytest

from support.inbox import Inbox, envelope, named_crash
from support.server import eventually
from support.services.clickhouse import Chdb, ClickHouse
from support.services.replicas import CLUSTER, replicas


def nested(settings, **changes):
    section = {name.removeprefix("clickhouse."): value for name, value in settings.items()}
    return {"clickhouse": section | changes}


def run_store_tests(faultline_path, server):
    command = [faultline_path.with_name("clickhouse_writing"), *server.settings("written").values()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def clickhouse(tmp_path_factory):
    with ClickHouse(tmp_path_factory.mktemp("clickhouse")) as server:
        yield server


def test_the_store_on_the_old_engine(faultline_path, clickhouse):
    run_store_tests(faultline_path, clickhouse)


def test_the_store_on_the_current_engine(faultline_path, tmp_path):
    with Chdb(tmp_path) as server:
        run_store_tests(faultline_path, server)


def test_a_node_starts_without_clickhouse_and_stores_its_events_later(serve, clickhouse):
    clickhouse.kill()
    try:
        inbox = Inbox(serve(config=nested(clickhouse.settings("late"))))
        inbox.post_envelope(envelope([("event", named_crash("pay"))]))
        inbox.server.wait_for_log("events wait in the queue.*ClickHouse")
    finally:
        clickhouse.start()
    inbox.settle()
    assert inbox.counts() == [("pay", 1)]


def test_a_hung_clickhouse_is_given_up_and_then_used_again(serve, clickhouse):
    inbox = Inbox(serve(config=nested(clickhouse.settings("hung"))))
    inbox.send(named_crash("pay"))
    clickhouse.process.send_signal(signal.SIGSTOP)
    try:
        inbox.post_envelope(envelope([("event", named_crash("pay"))]))
        inbox.request("GET", "issues", status=503)
        inbox.server.wait_for_log("events wait in the queue.*does not answer")
    finally:
        clickhouse.process.send_signal(signal.SIGCONT)
    inbox.settle()
    assert inbox.counts() == [("pay", 2)]


def test_a_wrong_password_is_named_and_not_shown(serve, clickhouse):
    server = serve(config=nested(clickhouse.settings("locked"), password="not-this-one"))
    server.wait_for_log("ClickHouse: status 401.*password")
    assert "not-this-one" not in server.log


@pytest.mark.parametrize(
    ("name", "value"),
    [("url", "127.0.0.1:8123"), ("url", "http://me:hidden@127.0.0.1:1"), ("database", "a`b")],
)
def test_a_wrong_setting_stops_the_start(faultline, clickhouse, tmp_path, name, value):
    flags = ["--listen", "127.0.0.1:0", "--data", tmp_path, "--clickhouse-url", clickhouse.url]
    result = faultline("serve", *flags, f"--clickhouse-{name}", value, status=1)
    assert f"clickhouse.{name}" in result.stderr
    assert "hidden" not in result.stderr


def test_a_password_with_a_line_break_stops_the_start(faultline, clickhouse, tmp_path):
    flags = ["--listen", "127.0.0.1:0", "--data", tmp_path, "--clickhouse-url", clickhouse.url]
    env = {"FAULTLINE_CLICKHOUSE_PASSWORD": "one\ntwo"}
    assert "line break" in faultline("serve", *flags, env=env, status=1).stderr


def test_replicas_get_the_schema_the_events_and_their_removal(serve, tmp_path):
    def count_on(replica, table):
        return int(replica.query(f"SELECT count() FROM {table} FINAL", "paired"))

    with replicas(tmp_path) as pair:
        configs = [nested(replica.settings("paired"), cluster=CLUSTER) for replica in pair]
        inboxes = [Inbox(serve(config=config)) for config in configs]
        shared = named_crash("pay")
        for inbox in inboxes:
            inbox.post_envelope(envelope([("event", shared)], event_id=shared["event_id"]))
        inboxes[0].send(named_crash("pay", release="shop@2.0"))
        inboxes[1].settle()
        eventually(lambda: all(inbox.counts() == [("pay", 2)] for inbox in inboxes))

        assert inboxes[1].request("DELETE", "releases/shop@1.0").json == {"deleted_events": 1}
        eventually(lambda: count_on(pair[0], "counts_by_group") == 1)

        serve("--inbox-max-age", "1s", config=configs[0] | {"inbox_max_size": 1})
        eventually(lambda: count_on(pair[1], "events") == 0)
        assert inboxes[1].counts() == [("pay", 1)]
