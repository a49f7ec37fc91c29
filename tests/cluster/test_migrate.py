"""`faultline migrate`: the cluster must then answer as the single server does."""

import json
import sqlite3
import time
from contextlib import closing
from random import Random
from uuid import UUID

import pytest

from support.accounts import Person, signed_in
from support.builder import SHOP_C
from support.cluster import Cluster
from support.command import HANG_SECONDS
from support.inbox import Inbox, envelope, named_crash, native_crash
from support.server import Server, eventually

DAY = 86400
NOW = int(time.time())
FILTERS = (
    "",
    "period=7d",
    "release=shop@1.1",
    "environment=beta",
    "tag=plan:plus",
    "q=user3",
    "q=HELPER1",
)


def random_crash(random):
    return named_crash(
        random.choice(["pay", "scan", "zählen"]),
        f"helper{random.randrange(2)}",
        release=random.choice(["shop@1.0", "shop@1.1"]),
        environment=random.choice(["production", "beta"]),
        timestamp=NOW - random.randrange(20 * DAY),
        user=random.choice([None, *({"id": f"user{n}"} for n in range(6))]),
        tags=random.choice([{}, {"plan": "plus"}, {"plan": "free", "shop": "O'Hare\\"}]),
    )


def session(number, **fields):
    """Many have the same start, release and environment."""
    attributes = {"release": f"shop@1.{number % 2}"}
    started = NOW - number % 3 * 5 * DAY
    return "session", {
        "sid": UUID(int=number).hex,
        "started": started,
        "attrs": attributes,
    } | fields


def send_sessions(inbox, random, numbers):
    """A user or a crash may come in any update."""
    for _ in range(3):
        updates = [
            session(
                number,
                did=random.choice([None, None, f"user{random.randrange(25)}"]),
                status=random.choice(["ok"] * 5 + ["crashed"]),
            )
            for number in numbers
        ]
        inbox.post_envelope(envelope(updates))
        inbox.settle()


def change_events(data, script):
    with closing(sqlite3.connect(data / "inbox/events.sqlite")) as events:
        events.executescript(script)


def fill_the_past(faultline, data, random):
    """Counts whose events are evicted, and sessions whose ids are forgotten."""
    with Server(faultline, data, "--inbox-max-age=1ms", "--inbox-trim-interval=20ms") as server:
        inbox = Inbox(server)
        inbox.send(*(random_crash(random) for _ in range(40)))
        send_sessions(inbox, random, range(1, 60))
        bucket = {"started": NOW, "exited": 90, "crashed": 4, "did": "user1"}
        totals = {"aggregates": [bucket], "attrs": {"release": "shop@1.0"}}
        inbox.post_envelope(envelope([("sessions", totals)]))
        inbox.settle()
        eventually(lambda: not inbox.events())
    change_events(data, "DELETE FROM sessions")


def fill_the_present(server, random, app, unknown_app):
    inbox = Inbox(server)
    inbox.upload(app)
    inbox.send(*(random_crash(random) for _ in range(20)), native_crash(app, "main"))
    send_sessions(inbox, random, range(60, 90))
    attached = [({"type": "attachment", "filename": name}, random.randbytes(999)) for name in "ab"]
    inbox.post_envelope(envelope([("event", random_crash(random)), *attached]))
    inbox.post_envelope(envelope([("event", b"{ not JSON")]))
    inbox.settle()

    first, second, third, *_ = (issue["id"] for issue in inbox.issues())
    inbox.request("POST", f"issues/{first}/merge", json_body={"issues": [second]})
    inbox.request("PATCH", f"issues/{third}", json_body={"status": "ignored"})
    inbox.request("POST", "keys", status=201)

    other = Inbox.of_new_project(server)
    other.send(native_crash(unknown_app, "main"))
    other.request("PUT", "webhook", json_body={"url": f"{server.url}/no-such-hook"})
    deleted = Inbox.of_new_project(server).project
    server.request("DELETE", f"/api/v1/projects/{deleted}", token=server.token, status=204)


def same(single, cluster, path):
    def answers():
        for server in single, cluster:
            body = server.get(f"/api/v1/{path}", token=server.token).body
            yield body.replace(f"@127.0.0.1:{server.port}".encode(), b"")

    before, after = answers()
    if after != before:  # An hour may have begun between the two.
        before, after = answers()
    assert after == before, path
    return before


def compare_project(single, cluster, project):
    def view(path):
        return same(single, cluster, f"projects/{project}/{path}")

    for query in FILTERS if project == 1 else [""]:
        for path in "overview?", "issues?status=all&", "facets?", "events?limit=1000&":
            view(path + query)
    for path in "releases", "missing-symbols", "webhook":
        view(path)
    for issue in json.loads(view("issues?status=all"))["issues"]:
        view(f"issues/{issue['id']}")
    for event in (
        e for q in ("", "failed=true") for e in json.loads(view(f"events?{q}"))["events"]
    ):
        view(f"events/{event['id']}/original")
        for position, _ in enumerate(json.loads(view(f"events/{event['id']}"))["attachments"]):
            view(f"events/{event['id']}/attachments/{position}")


def compare_all(single, cluster):
    for path in "users", "tokens", "symbols":
        same(single, cluster, path)
    for project in json.loads(same(single, cluster, "projects"))["projects"]:
        compare_project(single, cluster, project["id"])


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Move:
    """A data folder, and new databases for it."""

    def __init__(self, faultline, backends, folder):
        self.faultline, self.backends, self.folder = faultline, backends, folder
        self.data = folder / "data"
        self.settings = backends.settings()

    def arguments(self, changes=None):
        config = self.folder / "cluster.yml"
        config.write_text(json.dumps(self.settings | (changes or {})))
        return "migrate", "--data", self.data, "--store", self.data / "store", "--config", config

    def run(self, changes=None, status=0):
        result = self.faultline(*self.arguments(changes), status=status)
        return result.stderr if status else result.stdout

    def sql(self, text):
        return self.backends.postgres.sql(self.settings["postgres.url"].rpartition("/")[2], text)

    def server(self, *flags, **options):
        return Server(self.faultline, self.data, *flags, **options)

    def cluster(self):
        return Cluster(self.faultline, self.folder / "nodes", self.backends, settings=self.settings)

    def node(self, **options):
        """One that has every role."""
        return Server(self.faultline, self.folder / "node", config=self.settings, **options)


@pytest.fixture
def move(faultline, backends, tmp_path):
    return Move(faultline, backends, tmp_path)


def test_an_interrupted_move_ends_with_every_view_the_same(move, faultline, builder):
    random = Random(1)
    app, unknown_app = builder.macho(SHOP_C), builder.elf(SHOP_C)
    fill_the_past(faultline, move.data, random)
    with move.server() as server:
        fill_the_present(server, random, app, unknown_app)
        person = signed_in(server)
        body = {"name": "ci"}
        token = server.post("/api/v1/tokens", json_body=body, token=server.token, status=201).json
        sent_twice = Inbox(server).request(
            "GET", f"events/{Inbox(server).events()[0]['id']}/original"
        )
    with move.server("--inbox-workers=0") as server:
        for _ in range(130):
            Inbox(server).post_envelope(envelope([("session", session(60)[1] | {"did": "new"})]))
        Inbox(server).post_envelope(envelope([("event", native_crash(app, "main"))]))
    untouched = contents_of(move.data)

    with faultline.start(*move.arguments()) as killed:
        assert killed.stdout.readline().startswith("registry: 2 projects")
        killed.kill()
        killed.wait(HANG_SECONDS)
    assert "Start the cluster's nodes" in move.run()
    move.sql("UPDATE migration SET stage = 1")  # as if it had been killed at the very end
    printed = move.run()
    assert "project 1: 62 events counted, 23 kept, 183 sessions" in printed
    assert "queue: 131 waiting" in printed
    assert "moved already" in move.run()
    assert contents_of(move.data) == untouched

    with move.server() as single, move.cluster() as cluster:
        for server in single, cluster:
            Inbox(server).settle()
            Inbox(server).send(sent_twice.json)
            send_sessions(Inbox(server), Random(2), range(80, 95))
        compare_all(single, cluster)

        cluster.get("/api/0", token=token["token"])
        assert Person(cluster, headers=person.headers).account["name"] == person.name
        Person(cluster, person.name).sign_in()
        new = Inbox.of_new_project(cluster)
        new.send(named_crash("new"))
        assert new.project == 4
        assert new.issues()[0]["id"] > Inbox(single, 2).issues()[0]["id"]
        Inbox(cluster, 2).upload(unknown_app)
        assert Inbox(cluster, 2).counts() == [("main", 1)]


def test_every_table_and_column_of_the_registry_moves(move):
    """With a made-up row in each, so that one which is added later cannot be forgotten."""
    move.server().stop()
    with closing(sqlite3.connect(move.data / "inbox/registry.sqlite")) as registry:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        columns = {
            table: registry.execute(
                f"SELECT name, type FROM pragma_table_info('{table}')"
            ).fetchall()
            for (table,) in registry.execute(tables).fetchall()
        }
        for table, fields in columns.items():
            row = [7 if kind == "INTEGER" else f"{name}\0é" for name, kind in fields]
            registry.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        registry.commit()
    move.run()
    for table, fields in columns.items():
        rows = move.sql(f"SELECT {', '.join(name for name, _ in fields)} FROM {table}")
        row = [
            7 if kind == "INTEGER" else "\\x" + f"{name}\0é".encode().hex() for name, kind in fields
        ]
        assert "|".join(map(str, row)) in rows.splitlines(), table


def test_the_admin_token_of_the_data_folder_moves(move):
    without_token = {"env": {"FAULTLINE_TOKEN": None}}
    move.server(**without_token).stop()
    token = (move.data / "admin-token").read_text().strip()
    for changes in {}, {"token": token}:
        move.settings = move.backends.settings()
        move.run(changes)
        with move.node(**without_token) as node:
            node.get("/api/v1/users", token=token)


def test_no_symbols_stay_behind(move, faultline, builder):
    move.server().stop()
    waiting = move.data / "uploads/pending" / ("5f" * 20)
    waiting.mkdir()
    assert "uploads wait to be indexed" in move.run(status=1)
    waiting.rmdir()

    move.run()
    faultline("symbols", "add", "--store", move.data / "store", builder.macho(SHOP_C).dsym)
    move.run()
    with move.node() as node:
        assert len(node.get("/api/v1/symbols", token=node.token).json["symbols"]) == 1


def test_a_crash_that_outlived_its_sessions_count_is_kept(move):
    with move.server() as server:
        inbox = Inbox(server)
        block = {"aggregates": [{"started": NOW, "exited": 1}] * 2047, "attrs": {"release": "old"}}
        for items in (
            [("sessions", block), session(1)],
            [session(1, status="crashed"), session(3)],
        ):
            inbox.post_envelope(envelope(items))
            inbox.settle()
    change_events(move.data, "DELETE FROM sessions; DELETE FROM blocks WHERE number = 1")
    assert "0 kept, 2 sessions" in move.run()


def test_the_check_notices_a_count_that_is_not_the_sources(move):
    with move.server() as server:
        Inbox(server).send(named_crash("pay"))
    move.run()
    with move.node() as node:
        Inbox(node).send(named_crash("pay"))
    move.sql("UPDATE migration SET stage = 1")
    assert "counted events is 2 in the cluster and 1 in the data folder" in move.run(status=1)


def test_it_refuses_what_would_lose_or_mix_data(move, backends):
    assert "not a server's data folder" in move.run(status=1)
    with move.server() as server:
        Inbox(server).send(named_crash("pay"))
        assert "another server uses this data folder" in move.run(status=1)
    assert "s3.bucket is not set" in move.run({"s3.bucket": None}, status=1)
    assert "absent" in move.run({"s3.bucket": "absent"}, status=1)

    with move.node() as node:
        Inbox.of_new_project(node)
    assert "in use already" in move.run(status=1)
    assert move.sql("SELECT count(*) FROM projects") == "2"

    move.settings = backends.settings()
    move.run()
    new_registry = {"postgres.url": backends.settings()["postgres.url"]}
    assert "ClickHouse has events or sessions already" in move.run(new_registry, status=1)
    with move.server() as server:
        Inbox(server).send(named_crash("pay"))
    assert "the data folder has changed since" in move.run(status=1)
